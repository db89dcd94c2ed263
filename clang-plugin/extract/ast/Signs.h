// Proves that a floating-point value has no sign, as a distance or an error
// has.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_AST_SIGNS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_AST_SIGNS_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

namespace accel::extract {

/// Whether \p Value is always +0, positive or a NaN. Two such numbers that
/// compare equal have the same bits, which is not so of +0 and -0.
bool isMagnitude(clang::Expr *Value, const clang::ASTContext &Context);

} // namespace accel::extract

#endif
