// Recognises the products that a matrix instruction can compute.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_AST_PRODUCTS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_AST_PRODUCTS_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

namespace accel::extract {

/// The two lvalues that \p Term multiplies, if it does no more; otherwise one
/// is null. They have its own floating-point type, or are bytes that it
/// multiplies as 32-bit integers, or halves that it multiplies as floats.
std::pair<clang::Expr *, clang::Expr *>
matchProduct(clang::Expr *Term, const clang::ASTContext &Context);

} // namespace accel::extract

#endif
