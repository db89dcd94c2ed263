// A conservative liveness analysis on the AST: whether a local variable may be
// read after a region. A dead one needs no last value.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_AST_LIVENESS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_AST_LIVENESS_H

#include "clang/AST/Decl.h"
#include "clang/AST/Stmt.h"

namespace accel::extract {

/// \p Variable must be reachable only by its name. \p Region is inside \p Body.
bool isLiveAfter(const clang::VarDecl *Variable, clang::Stmt *Region,
                 clang::Stmt *Body);

/// Whether \p Code may read the value that \p Variable has before it, by name.
bool isLiveBefore(const clang::VarDecl *Variable, clang::Stmt *Code);

} // namespace accel::extract

#endif
