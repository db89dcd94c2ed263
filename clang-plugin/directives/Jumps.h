// Rejects jumps that would skip the start or the end of a directive.

#ifndef ACCEL_CLANG_PLUGIN_DIRECTIVES_JUMPS_H
#define ACCEL_CLANG_PLUGIN_DIRECTIVES_JUMPS_H

#include "clang/AST/Decl.h"
#include "clang/AST/Stmt.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace accel {

/// Reports each jump from elsewhere in \p Parent into \p Inside, and each
/// computed jump out of it, which would run no cleanup. \p Directive names what
/// stands at \p Where.
void checkJumps(const clang::FunctionDecl &Parent,
                llvm::ArrayRef<clang::Stmt *> Inside, llvm::StringRef Directive,
                clang::SourceLocation Where);

/// Whether checkJumps would report anything.
bool hasForbiddenJumps(const clang::FunctionDecl &Parent, clang::Stmt *Inside);

} // namespace accel

#endif
