// What isl/cpp.h lacks, and the way from isl objects to expressions.

#include "support/Isl.h"

#include "support/IslMemo.h"

#include <isl/aff.h>
#include <isl/constraint.h>
#include <isl/map.h>
#include <isl/set.h>

#include <limits>
#include <memory>

namespace accel {

isl::aff parameter(isl::ctx Context, const std::string &Name) {
  isl::id Id(Context, Name);
  return isl::space::unit(Context).add_param(Id).param_aff_on_domain(Id);
}

isl::aff constant(isl::ctx Context, int64_t Value) {
  return isl::space::unit(Context).zero_aff_on_domain().add_constant(Value);
}

isl::aff coordinate(const isl::space &Domain, unsigned Position) {
  return Domain.identity_multi_aff_on_domain().at(static_cast<int>(Position));
}

int64_t toInteger(const isl::val &Value) {
  constexpr long Limit = std::numeric_limits<long>::max();
  if (!Value.is_int() || Value.abs().gt(Limit))
    throw Unmappable{"a constant in a bound or a subscript needs over 64 bits"};
  return Value.num_si();
}

static isl::val coefficientOf(const isl::aff &Function, isl_dim_type Type,
                              int Position) {
  return isl::manage(
      isl_aff_get_coefficient_val(Function.get(), Type, Position));
}

isl::multi_aff outerCoordinates(const isl::space &Domain, unsigned Count) {
  const isl::multi_aff Identity = Domain.identity_multi_aff_on_domain();
  return isl::manage(isl_multi_aff_set_tuple_id(
      isl_multi_aff_drop_dims(Identity.copy(), isl_dim_out, Count,
                              Identity.size() - Count),
      isl_dim_out, isl_space_get_tuple_id(Domain.get(), isl_dim_set)));
}

int64_t coefficient(const isl::aff &Function, unsigned Position) {
  return toInteger(
      coefficientOf(Function, isl_dim_in, static_cast<int>(Position)));
}

/// Makes \p Value, a function of the parameters, one on \p Like's domain.
static isl::pw_aff lift(const isl::aff &Value, const isl::aff &Like) {
  return isl::pw_aff(Value).insert_domain(Like.space().domain());
}

isl::set whereEqual(const isl::aff &Function, const isl::aff &Value) {
  return isl::pw_aff(Function).eq_set(lift(Value, Function));
}

isl::set whereBetween(const isl::aff &Function, const isl::aff &Low,
                      const isl::aff &High) {
  isl::pw_aff Value(Function);
  return Value.ge_set(lift(Low, Function))
      .intersect(Value.le_set(lift(High, Function)));
}

isl::set image(const isl::set &Points, const isl::aff &Function) {
  return Points.apply(Function.as_map());
}

isl::set projectOnto(const isl::set &Points, unsigned Position) {
  return image(Points, coordinate(Points.space(), Position));
}

isl::set whereNonEmpty(const isl::set &Points) {
  return Points.params().coalesce();
}

isl::set whereMember(const std::string &Name, const isl::set &Values) {
  return Values.bind(
      isl::multi_id(Values.space(), isl::id_list(isl::id(Values.ctx(), Name))));
}

isl::set withoutParameter(const isl::set &Points, const std::string &Name) {
  return Points.project_out_param(isl::id(Points.ctx(), Name));
}

isl::set withoutStrides(const isl::set &Points) {
  return isl::manage(isl_set_remove_divs(Points.copy()));
}

isl::set convexCover(const isl::set &Points) {
  return isl::manage(isl_set_simple_hull(withoutStrides(Points).release()));
}

isl::map agreeing(isl::map Pairs, unsigned Depth) {
  for (int Level = 0; Level < static_cast<int>(Depth); ++Level)
    Pairs = isl::manage(
        isl_map_equate(Pairs.release(), isl_dim_in, Level, isl_dim_out, Level));
  return Pairs;
}

isl::map withDomainName(const isl::map &Relation, const std::string &Name) {
  return Relation.set_domain_tuple(isl::id(Relation.ctx(), Name));
}

isl::map withRangeName(const isl::map &Relation, const std::string &Name) {
  return Relation.set_range_tuple(isl::id(Relation.ctx(), Name));
}

namespace {
/// An integer affine function, as the difference of two sums.
struct Terms {
  Expr Positive;
  Expr Negative;
  int64_t Constant = 0;

  void add(int64_t Factor, const Expr &Term) {
    if (Factor > 0)
      Positive = Positive + Term * Factor;
    else
      Negative = Negative + Term * -Factor;
  }
};
} // namespace

static isl::val denominator(const isl::aff &Function) {
  return isl::manage(isl_aff_get_denominator_val(Function.get()));
}

static Terms termsOf(const isl::aff &Function,
                     const std::vector<Expr> &Coordinates) {
  Terms Result;
  for (isl_dim_type Type : {isl_dim_param, isl_dim_in, isl_dim_div})
    for (int I = 0, N = isl_aff_dim(Function.get(), Type); I < N; ++I) {
      int64_t Factor = toInteger(coefficientOf(Function, Type, I));
      if (Factor == 0)
        continue;
      if (Type == isl_dim_param)
        Result.add(Factor, Expr::variable(
                               isl_aff_get_dim_name(Function.get(), Type, I)));
      else if (Type == isl_dim_in)
        Result.add(Factor, Coordinates.at(I));
      else
        Result.add(Factor,
                   toExpr(isl::manage(isl_aff_get_div(Function.get(), I)),
                          Coordinates));
    }
  Result.Constant = toInteger(Function.constant_val());
  return Result;
}

/// A rational function is rounded down.
Expr toExpr(const isl::aff &Function, const std::vector<Expr> &Coordinates) {
  isl::val Divisor = denominator(Function);
  Terms Sum = termsOf(Function.scale(Divisor), Coordinates);
  Expr Numerator = Sum.Positive.is(0)
                       ? Sum.Constant - Sum.Negative
                       : Sum.Positive - Sum.Negative + Sum.Constant;
  return floorDiv(Numerator, toInteger(Divisor));
}

Expr toExpr(const isl::pw_aff &Function, const std::vector<Expr> &Coordinates) {
  std::optional<Expr> Result;
  isl::set Defined = Function.domain().coalesce();
  Function.foreach_piece([&](const isl::set &Where, const isl::multi_aff &Is) {
    Expr Value = toExpr(Is.at(0), Coordinates);
    Result = Result ? select(toExpr(Where.gist(Defined), Coordinates), Value,
                             *Result)
                    : Value;
  });
  return Result.value_or(0);
}

namespace {
/// `Function >= 0`, or `Function == 0`.
struct Constraint {
  isl::aff Function;
  bool IsEquality;
};
} // namespace

static std::vector<Constraint> constraintsOf(const isl::basic_set &Piece) {
  std::unique_ptr<isl_constraint_list, decltype(&isl_constraint_list_free)>
      List(isl_basic_set_get_constraint_list(Piece.get()),
           isl_constraint_list_free);
  if (!List)
    isl::exception::throw_last_error(Piece.ctx());
  std::vector<Constraint> Result;
  for (int I = 0, N = isl_constraint_list_size(List.get()); I < N; ++I) {
    isl_constraint *Item = isl_constraint_list_get_at(List.get(), I);
    isl_aff *Function = isl_constraint_get_aff(Item);
    bool IsEquality = isl_constraint_is_equality(Item) == isl_bool_true;
    isl_constraint_free(Item);
    Result.push_back({isl::manage(Function), IsEquality});
  }
  return Result;
}

Expr toExpr(const isl::set &Condition, const std::vector<Expr> &Coordinates) {
  Expr Any = 0;
  isl::manage(isl_set_compute_divs(Condition.copy()))
      .foreach_basic_set([&](const isl::basic_set &Piece) {
        Expr All = 1;
        for (const auto &[Function, IsEquality] : constraintsOf(Piece)) {
          Terms Sum =
              termsOf(Function.scale(denominator(Function)), Coordinates);
          Expr Low = Sum.Negative + -Sum.Constant;
          All = All && (IsEquality ? equal(Low, Sum.Positive)
                                   : lessEqual(Low, Sum.Positive));
        }
        Any = Any || All;
      });
  return Any;
}

/// The bounds that one convex, stride-free set puts on its only coordinate.
static Range boundsOf(const isl::basic_set &Piece) {
  std::optional<Expr> Begin, End;
  for (const auto &[Function, IsEquality] : constraintsOf(Piece)) {
    int64_t Factor = coefficient(Function, 0);
    if (Factor == 0)
      continue;
    // Factor * x + Rest >= 0 bounds x by -Rest / Factor.
    isl::aff Bound = isl::manage(
        isl_aff_set_coefficient_si(Function.copy(), isl_dim_in, 0, 0));
    Bound = Bound.scale_down(std::abs(Factor));
    if (Factor > 0)
      Bound = Bound.neg();
    if (Factor > 0 || IsEquality) {
      Expr Low = toExpr(Bound.ceil());
      Begin = Begin ? max(*Begin, Low) : Low;
    }
    if (Factor < 0 || IsEquality) {
      Expr High = toExpr(Bound.floor().add_constant(1));
      End = End ? min(*End, High) : High;
    }
  }
  if (!Begin || !End)
    throw Unmappable{"a loop or a subscript has no bound"};
  return {*Begin, *End};
}

static Range findCoveringRange(const isl::set &Values, const isl::set &Known) {
  isl::set Pieces = withoutStrides(Values).intersect_params(Known).coalesce();
  if (Pieces.is_empty())
    return {0, 0};
  auto Simplified = [&](const isl::set &Piece) {
    return boundsOf(isl::manage(isl_set_simple_hull(
        withoutStrides(Piece.gist_params(convexCover(Known))).release())));
  };
  if (Pieces.n_basic_set() == 1)
    return Simplified(Pieces);

  // The result is the minimum and maximum over the pieces. A piece's bounds
  // mean nothing where it is empty, so there it takes those of one that is not.
  isl::set Somewhere = whereNonEmpty(Pieces);
  std::vector<std::pair<Expr, Range>> Parts;
  Pieces.foreach_basic_set([&](const isl::set &Piece) {
    Parts.emplace_back(toExpr(Piece.params().gist(Somewhere)),
                       Simplified(Piece));
  });
  Range Result = Parts.front().second;
  for (const auto &[Present, Bounds] : Parts)
    Result = {select(Present, Bounds.Begin, Result.Begin),
              select(Present, Bounds.End, Result.End)};
  const Range StandIn = Result;
  for (const auto &[Present, Bounds] : Parts)
    Result = {min(Result.Begin, select(Present, Bounds.Begin, StandIn.Begin)),
              max(Result.End, select(Present, Bounds.End, StandIn.End))};
  return Result;
}

Range coveringRange(const isl::set &Values, const isl::set &Known) {
  return IslMemo::get(
      &IslMemo::Ranges, [&] { return findCoveringRange(Values, Known); },
      Values, Known);
}

std::optional<Window> coveringWindow(const isl::set &Values) {
  if (Values.is_empty())
    return Window{constant(Values.ctx(), 0), 1};
  isl::fixed_box Box = convexCover(Values).simple_fixed_box_hull();
  // The ranges of the parameters' types bound everything, but uselessly.
  constexpr long Useful = 1 << 24;
  if (!Box.is_valid() || Box.size().at(0).gt(Useful))
    return std::nullopt;
  return Window{Box.offset().at(0), toInteger(Box.size().at(0))};
}

} // namespace accel
