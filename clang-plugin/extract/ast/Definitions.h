// The local integers that have one value throughout their function.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_AST_DEFINITIONS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_AST_DEFINITIONS_H

#include "extract/ast/Uses.h"

namespace accel::extract {

/// The expression that gives \p Variable the only value that it ever has, if
/// that is arithmetic on constants and on integers that never change either.
/// So it has the same value wherever \p Variable is read. \p Used is of all of
/// \p Function.
clang::Expr *fixedDefinitionOf(const clang::VarDecl *Variable,
                               const clang::FunctionDecl &Function,
                               const Uses &Used);

} // namespace accel::extract

#endif
