// The isl operations that extraction needs and isl's C++ interface lacks.
//
// While a region is walked, every symbol is an isl parameter, even a loop's
// dimension. Conditions and functions live on the zero-dimensional space { []
// }, so they combine freely at any depth. `lift` finally turns the dimensions
// into those of a statement's domain.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_SYMBOLIC_SETS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_SYMBOLIC_SETS_H

#include "accel/mapper/Expr.h"

#include "llvm/ADT/ArrayRef.h"

#include <isl/cpp.h>

#include <optional>
#include <string>
#include <vector>

namespace accel::extract {

isl::set everywhere(isl::ctx Context);
isl::pw_aff constantFunction(isl::ctx Context, int64_t Value);
isl::pw_aff symbolFunction(isl::ctx Context, const std::string &Name);
isl::set nonNegative(const isl::pw_aff &Function);
isl::set negative(const isl::pw_aff &Function);
unsigned pieceCount(const isl::pw_aff &Function);

std::vector<std::string> parameterNames(const isl::space &Space);
/// The symbols that a set or a function really depends on.
std::vector<std::string> symbolsIn(const isl::set &Set);
std::vector<std::string> symbolsIn(const isl::pw_aff &Function);

/// Projects the symbol out of \p Set.
isl::set eliminate(const isl::set &Set, const std::string &Name);
/// { [v] : Set holds if the symbol is v }, and its inverse.
isl::set valuesOf(const isl::set &Set, const std::string &Name);
isl::set asSymbol(const isl::set &Values, const std::string &Name);
/// { [f0, f1, ...] : Where }
isl::set image(const isl::set &Where, llvm::ArrayRef<isl::pw_aff> Functions);
/// { [] : Tuples is not empty }
isl::set whereAny(const isl::set &Tuples);
/// { [v] : v is at \p Position of some tuple }
isl::set coordinate(const isl::set &Tuples, unsigned Position);
/// { [v + n] : v is in \p Values and n >= Distance }
isl::set upwardsOf(const isl::set &Values, unsigned Distance);
/// The extremes of { [v] }, on { [] }. They must be finite.
isl::pw_aff least(const isl::set &Values);
isl::pw_aff greatest(const isl::set &Values);
/// \p Set, in one piece if it is convex. Coalescing alone merges only pairs,
/// and so cannot join the inside of a box with its six walls.
isl::set joined(const isl::set &Set);
/// Whether \p Tuples is finite for each value of the symbols.
bool isBounded(const isl::set &Tuples);

/// { Tuple[dimensions] -> [...] } from { [...] }, and likewise for a function.
isl::map lift(const isl::set &Set, llvm::ArrayRef<std::string> Dimensions,
              const std::string &Tuple);
isl::pw_aff lift(const isl::pw_aff &Function,
                 llvm::ArrayRef<std::string> Dimensions,
                 const std::string &Tuple);
/// The same set or function on a parameter space, with no unused parameter.
isl::set onParameters(const isl::set &Set);
isl::pw_aff onParameters(const isl::pw_aff &Function);

/// Where \p Function is undefined, the result is arbitrary.
Expr toExpr(const isl::pw_aff &Function);
Expr toExpr(const isl::set &Set);

} // namespace accel::extract

#endif
