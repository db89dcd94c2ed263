// Finds the local integers that have one value throughout their function, so
// that `int pitch = 2 * width` can be replaced by its definition.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_AST_DEFINITIONS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_AST_DEFINITIONS_H

#include "extract/ast/Uses.h"

namespace accel::extract {

/// The expression that gives \p Variable its only value, or null. It is
/// arithmetic on constants and on integers that never change either, so it has
/// the same value wherever \p Variable is read. \p Used must cover all of
/// \p Function.
clang::Expr *fixedDefinitionOf(const clang::VarDecl *Variable,
                               const clang::FunctionDecl &Function,
                               const Uses &Used);

} // namespace accel::extract

#endif
