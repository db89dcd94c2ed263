// The standards' `atomic` construct.
//
// An update whose result nobody sees, such as `h[bin[i]] += w[i]`, only says
// that the order of the updates does not matter. So it can be a plain statement
// with a `reduction` clause, in loops that are then no longer `independent`,
// and the mapper chooses between private copies and atomic instructions.

#ifndef ACCEL_CLANG_PLUGIN_STANDARDS_ATOMICS_H
#define ACCEL_CLANG_PLUGIN_STANDARDS_ATOMICS_H

#include "directives/Directive.h"

#include "clang/AST/Decl.h"

#include <optional>

namespace accel::standards {

/// What \p Statement accumulates into, if that is all that it does. An array is
/// named whole, even by a pointer.
std::optional<Clauses::Reduction> asReduction(clang::Stmt *Statement,
                                              clang::ASTContext &Context);

/// Whether the order of the updates in \p Reduction could show in its result.
bool isInexact(const Clauses::Reduction &Reduction);

/// Code that runs \p Statement on a copy of \p Target, and stores that back by
/// compare-and-swap unless it \p OnlyReads. Throws Untranslatable.
clang::Stmt *makeAtomic(clang::Stmt *Statement, clang::Expr *Target,
                        bool OnlyReads, clang::FunctionDecl &Parent);

} // namespace accel::standards

#endif
