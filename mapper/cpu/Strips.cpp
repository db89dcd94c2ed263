// One row of bundles: the full ones in a loop of their own, then the others.

#include "cpu/Strips.h"

#include "cpu/Bundle.h"

namespace accel::cpu {

using plan::Block;
using Hint = plan::For::Hint;

/// { [v] : Condition holds with FirstLane = v }
static isl::set firstLanes(const isl::set &Condition) {
  const isl::ctx Context = Condition.ctx();
  return Condition.unbind_params(
      isl::multi_id(isl::space::unit(Context).add_unnamed_tuple(1),
                    isl::id_list(isl::id(Context, FirstLane))));
}

/// Whether a strip of \p Lane for which \p Partial holds may come before one
/// for which \p Full does.
static bool mayPrecede(const Scope &Rows, const Dimension &Lane,
                       const isl::set &Partial, const isl::set &Full) {
  const isl::set Starts = firstLanes(Full);
  const isl::pw_aff Own = parameter(Rows.ctx(), FirstLane);
  // { [v] : v > FirstLane }
  const isl::set Later = isl::pw_aff(coordinate(Starts.space(), 0))
                             .gt_set(Own.insert_domain(Starts.space()));
  return !Starts.intersect(Later)
              .intersect_params(Partial)
              .intersect_params(
                  whereMember(FirstLane, convexCover(Rows.values(Lane))))
              .is_empty();
}

/// Runs \p Fast for the strips that start in \p Full, a convex set, and then
/// \p Slow for those before and after them.
static Block separate(Draft &Kernel, const Scope &Rows, const Range &Lanes,
                      const Shape &Bundle, const isl::set &Full, Block Fast,
                      Block Slow) {
  const int64_t Strip = Bundle.strip();
  Block Code;
  const Expr Begin = Kernel.define(Code, "begin", Lanes.Begin);
  auto Before = [&](const Expr &Value) {
    return max(Value - Begin + (Strip - 1), 0) / Strip;
  };
  const Range Starts =
      coveringRange(Full, Rows.known().intersect(Full.params()));
  const Expr All = Kernel.define(Code, "strips", Before(Lanes.End));
  const Expr Head = Kernel.define(Code, "head", min(Before(Starts.Begin), All));
  const Expr Count =
      Kernel.define(Code, "full",
                    select(Rows.test(Full.params()),
                           max(min(Before(Starts.End), All) - Head, 0), 0));
  Code.emplace_back(plan::For{
      FirstLane, Begin + Head * Strip, Begin + (Head + Count) * Strip, Strip,
      Bundle.ScalarRest ? Hint::Optimize : Hint::Plain, std::move(Fast)});
  const Expr Rest = variable("_rest");
  Slow.insert(
      Slow.begin(),
      plan::Let{FirstLane,
                Begin + select(less(Rest, Head), Rest, Rest + Count) * Strip});
  Code.emplace_back(
      plan::For{Rest.name(), 0, All - Count, 1, Hint::Plain, std::move(Slow)});
  return Code;
}

Block runStrips(Draft &Kernel, const Scope &Rows, const Range &Lanes,
                const Nest &Tree, const Shape &Bundle, const Places &Where) {
  if (!Bundle.Lane && !Bundle.Jam)
    return runAnyBundle(Kernel, Rows, Tree, Bundle, Where);
  const Scope Any =
      Bundle.Lane ? Rows.within(*Bundle.Lane, FirstLane, Bundle.strip()) : Rows;
  const isl::set Busy = Any.whereAnyRuns();
  const Scope Box = Any.assuming(Busy);
  const isl::set Partial =
      Bundle.MaskedOnly
          ? Box.known()
          : whereNotFull(Kernel, Box, Tree, Bundle).intersect(Box.known());
  const isl::set Full =
      Box.known().subtract(Partial.gist(Box.known())).coalesce();
  Block Fast, Slow;
  if (!Full.is_empty())
    Fast = runFullBundle(Kernel, Box.assuming(convexCover(Full)), Tree, Bundle,
                         Where);
  if (!Partial.is_empty())
    Slow = runAnyBundle(Kernel, Box, Tree, Bundle, Where);

  if (Bundle.Lane && !Full.is_empty() && convexCover(Full).is_subset(Full) &&
      !(Bundle.InOrder && mayPrecede(Rows, *Bundle.Lane, Partial, Full)))
    return separate(Kernel, Rows, Lanes, Bundle, firstLanes(convexCover(Full)),
                    std::move(Fast), when(Any.test(Busy), std::move(Slow)));
  Block Each = when(Any.test(Busy),
                    when(Box.test(Partial), std::move(Slow), std::move(Fast)));
  if (!Bundle.Lane)
    return Each;
  return {plan::For{FirstLane, Lanes.Begin, Lanes.End, Bundle.strip(),
                    Hint::Plain, std::move(Each)}};
}

} // namespace accel::cpu
