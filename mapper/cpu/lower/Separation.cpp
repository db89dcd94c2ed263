// One row of boxes, with the full ones in a loop of their own.
//
//   for (j0 in the full boxes) unguarded code;
//   for (j0 in the boxes before and after those) masked code;
//
// The boxes are independent, so they may run in this order. The exception is a
// reduction that records a position, where order breaks ties. If a partial box
// could then come first, all boxes share one loop with a branch in it.

#include "cpu/lower/Lower.h"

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

/// Whether a box along \p Lane for which \p Partial holds may come before one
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

/// The first array that the lanes of \p Work fill and do not read, if they are
/// free to start anywhere.
static const Access *findOutput(const Lowering &Kernel, const MicroNest &Work) {
  const MicroKernel &Micro = Work.Micro;
  if (Kernel.Config.Type != KernelConfig::Kind::Parallel || Micro.Jam ||
      Micro.Blocks != MicroKernel::Blocking::None)
    return nullptr;
  const AccessList Uses = Kernel.Facts.Uses.of(Work.Tree.Statements);
  auto IsOutput = [&](const Access *Use) {
    return Use->Ref->Must && !Use->Source->isLocal() &&
           Use->isContiguous(*Micro.Lane) &&
           Use->byteStride(*Micro.Lane) == Use->Ref->Bytes &&
           none_of(Uses, [&](const Access *Other) {
             return Other->Ref->Array == Use->Ref->Array && Other->Ref->Reads;
           });
  };
  const auto Found = find_if(Uses, IsOutput);
  return Found == Uses.end() ? nullptr : *Found;
}

/// \p Lanes, extended back to the start of its output's cache line if the
/// launch stores around the caches, which only aligned vectors can.
static Range aligned(const Lowering &Kernel, const MicroNest &Work,
                     Range Lanes) {
  constexpr int64_t ManyBoxes = 16;
  const Access *Output = findOutput(Kernel, Work);
  const Dimension &Lane = *Work.Micro.Lane;
  if (!Output || Kernel.Facts.Loops.span(Lane) < Kernel.Facts.Tune.UnknownTrips)
    return Lanes;
  Bindings AtStart{{Lane.Name, Lanes.Begin}};
  for (const Dimension *Inner : dimensionsOf(Work.Tree, Output->Id.Statement))
    AtStart[Inner->Name] = 0;
  std::vector<Expr> Element;
  for (const Polynomial &Subscript : Output->Subscripts)
    Element.push_back(substitute(Subscript.expr(), AtStart));
  const plan::Address First = Work.Addresses.Arrays.at(Output->Ref->Array)
                                  .address(Element, Output->Ref->Offset);
  const Expr Past = (variable(First.Buffer) + First.Offset) % CacheLine;
  const Expr Pays = variable(plan::Bypasses) &&
                    less(ManyBoxes * Work.Micro.strip(), Lanes.size());
  Lanes.Begin =
      Lanes.Begin - select(Pays, max(Past, 0) / Output->Ref->Bytes, 0);
  return Lanes;
}

/// Runs \p Fast for the boxes that start in \p Full, a convex set, and then
/// \p Slow for those before and after them.
static Block separate(const Lowering &Kernel, const Scope &Rows,
                      const Range &Lanes, const MicroKernel &Micro,
                      const isl::set &Full, Block Fast, Block Slow) {
  const int64_t Strip = Micro.strip();
  Block Code;
  const Expr Begin = Kernel.define(Code, "begin", Lanes.Begin);
  auto BoxesBefore = [&](const Expr &Value) {
    return max(Value - Begin + (Strip - 1), 0) / Strip;
  };
  const Range Starts =
      coveringRange(Full, Rows.known().intersect(Full.params()));
  const Expr All = Kernel.define(Code, "strips", BoxesBefore(Lanes.End));
  const Expr Head =
      Kernel.define(Code, "head", min(BoxesBefore(Starts.Begin), All));
  const Expr Count = Kernel.define(
      Code, "full",
      select(Rows.test(Full.params()),
             max(min(BoxesBefore(Starts.End), All) - Head, 0), 0));
  Code.emplace_back(plan::For{
      FirstLane, Begin + Head * Strip, Begin + (Head + Count) * Strip, Strip,
      Micro.ScalarEpilogue ? Hint::Optimize : Hint::Plain, std::move(Fast)});
  const Expr Rest = variable("_rest");
  Slow.insert(
      Slow.begin(),
      plan::Let{FirstLane,
                Begin + select(less(Rest, Head), Rest, Rest + Count) * Strip});
  Code.emplace_back(
      plan::For{Rest.name(), 0, All - Count, 1, Hint::Plain, std::move(Slow)});
  return Code;
}

Block lowerRowOfBoxes(const Lowering &Kernel, const Scope &Rows,
                      const Range &Lanes, const MicroNest &Work) {
  const MicroKernel &Micro = Work.Micro;
  if (!Micro.Lane && !Micro.Jam)
    return lowerAnyBox(Kernel, Rows, Work);
  const Scope Any =
      Micro.Lane ? Rows.within(*Micro.Lane, FirstLane, Micro.strip()) : Rows;
  const isl::set AnyRuns = Any.whereAnyRuns();
  const Scope Box = Any.assuming(AnyRuns);
  const isl::set Partial =
      Micro.MaskedOnly ? Box.known()
                       : wherePartial(Kernel, Box, Work).intersect(Box.known());
  const isl::set Full =
      Box.known().subtract(Partial.gist(Box.known())).coalesce();
  Block Fast, Slow;
  if (!Full.is_empty())
    Fast = lowerFullBox(Kernel, Box.assuming(convexCover(Full)), Work);
  if (!Partial.is_empty())
    Slow = lowerAnyBox(Kernel, Box, Work);

  if (Micro.Lane && !Full.is_empty() && convexCover(Full).is_subset(Full) &&
      !(Micro.InOrder && mayPrecede(Rows, *Micro.Lane, Partial, Full)))
    return separate(Kernel, Rows, aligned(Kernel, Work, Lanes), Micro,
                    firstLanes(convexCover(Full)), std::move(Fast),
                    when(Any.test(AnyRuns), std::move(Slow)));
  Block Either =
      when(Any.test(AnyRuns),
           when(Box.test(Partial), std::move(Slow), std::move(Fast)));
  if (!Micro.Lane)
    return Either;
  return {plan::For{FirstLane, Lanes.Begin, Lanes.End, Micro.strip(),
                    Hint::Plain, std::move(Either)}};
}

} // namespace accel::cpu
