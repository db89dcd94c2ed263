// What isl/cpp.h lacks, and the way from isl objects to expressions.

#ifndef ACCEL_MAPPER_SUPPORT_ISL_H
#define ACCEL_MAPPER_SUPPORT_ISL_H

#include "accel/mapper/Expr.h"

#include <isl/cpp.h>

#include <optional>
#include <string>
#include <vector>

namespace accel {

/// Thrown for a region that the mapper cannot plan, with the reason.
struct Unmappable {
  std::string Reason;
};

/// { [] -> [Name] }, and { [] -> [Value] }: functions of the parameters alone.
isl::aff parameter(isl::ctx Context, const std::string &Name);
isl::aff constant(isl::ctx Context, int64_t Value);
/// { S[i0, i1, ...] -> [i<Position>] }.
isl::aff coordinate(const isl::space &Domain, unsigned Position);
/// { S[i0, i1, ...] -> S[i0, ..., i<Count - 1>] }.
isl::multi_aff outerCoordinates(const isl::space &Domain, unsigned Count);
int64_t coefficient(const isl::aff &Function, unsigned Position);
int64_t toInteger(const isl::val &Value);

/// { x : Function(x) = Value } and { x : Low <= Function(x) <= High }, where
/// the bounds are functions of the parameters alone.
isl::set whereEqual(const isl::aff &Function, const isl::aff &Value);
isl::set whereBetween(const isl::aff &Function, const isl::aff &Low,
                      const isl::aff &High);
/// { [Function(x)] : x in Points }.
isl::set image(const isl::set &Points, const isl::aff &Function);
/// { [i<Position>] : [i0, i1, ...] in Points }.
isl::set projectOnto(const isl::set &Points, unsigned Position);
/// The parameters for which \p Points is not empty.
isl::set whereNonEmpty(const isl::set &Points);
/// The parameters for which the one called \p Name is in \p Values.
isl::set whereMember(const std::string &Name, const isl::set &Values);
/// Quantifies a parameter away, if it occurs.
isl::set withoutParameter(const isl::set &Points, const std::string &Name);
isl::set withoutStrides(const isl::set &Points);
/// One convex set, without strides, that holds all of \p Points.
isl::set convexCover(const isl::set &Points);
/// { x -> y : x and y agree in their first Depth coordinates }, within Pairs.
isl::map agreeing(isl::map Pairs, unsigned Depth);
isl::map withDomainName(const isl::map &Relation, const std::string &Name);
isl::map withRangeName(const isl::map &Relation, const std::string &Name);

/// In these, coordinate d of the domain becomes Coordinates[d]. A piecewise
/// function has some value outside its domain.
Expr toExpr(const isl::aff &Function,
            const std::vector<Expr> &Coordinates = {});
Expr toExpr(const isl::pw_aff &Function,
            const std::vector<Expr> &Coordinates = {});
Expr toExpr(const isl::set &Condition,
            const std::vector<Expr> &Coordinates = {});

/// The integers [Begin, End).
struct Range {
  Expr Begin;
  Expr End;

  Expr size() const { return max(End - Begin, 0); }
};

/// A range that holds the one-dimensional set \p Values, for all parameters in
/// \p Known. Where the set is empty the range need not be.
Range coveringRange(const isl::set &Values, const isl::set &Known);

/// Size integers from Origin, a function of the parameters.
struct Window {
  isl::aff Origin;
  int64_t Size = 0;
};

/// A window of constant size that holds the one-dimensional set \p Values.
std::optional<Window> coveringWindow(const isl::set &Values);

} // namespace accel

#endif
