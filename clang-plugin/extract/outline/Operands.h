// The values that statements are passed: those of symbols, and the addresses of
// bases.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_OUTLINE_OPERANDS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_OUTLINE_OPERANDS_H

#include "extract/Model.h"
#include "extract/ast/AstBuilder.h"

namespace accel::extract {

/// Code that computes \p Poly, modulo 2^64, from operands of \p Into.
clang::Expr *polynomialCode(const AstBuilder &Build, clang::DeclContext *Owner,
                            Code &Into, const Polynomial &Poly);

/// The parameter that holds the address of a host base.
Symbol addressOf(Base &Object, SymbolTable &Symbols, const AstBuilder &Build,
                 clang::DeclContext *Owner);

} // namespace accel::extract

#endif
