// Replaces a function's markers by what the directives stand for.

#ifndef ACCEL_CLANG_PLUGIN_DIRECTIVES_LOWER_H
#define ACCEL_CLANG_PLUGIN_DIRECTIVES_LOWER_H

#include "Options.h"

#include "clang/AST/DeclOpenACC.h"
#include "clang/Frontend/CompilerInstance.h"

namespace accel {

/// Whether the function's own body holds a marker, or a standard's directive
/// that accel takes. A lambda's body does not count.
bool hasDirectives(const clang::FunctionDecl &Function, const Options &Chosen);

/// \p Functions are all those of the file that have directives. None is a
/// template, or has been through code generation. \p Declares are the file's
/// `acc declare` directives outside functions.
void lowerDirectives(clang::CompilerInstance &Compiler, const Options &Chosen,
                     llvm::ArrayRef<clang::FunctionDecl *> Functions,
                     llvm::ArrayRef<clang::OpenACCDeclareDecl *> Declares);

} // namespace accel

#endif
