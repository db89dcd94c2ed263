// What is tested and estimated each time a region is entered: the assumptions,
// the final values of counters, and the work, span and launches from which the
// runtime chooses a device.

#include "host/Entry.h"
#include "analysis/Dependences.h"

namespace accel {

namespace {
struct Estimate {
  Expr Span;
  Expr Launches;
};
} // namespace

static Estimate estimate(const Scope &Whole, const Nest &Tree) {
  Estimate Result;
  if (Tree.Type == Nest::Kind::Leaf)
    for (unsigned S : Tree.Statements)
      Result.Span = Result.Span + Whole.region().Statements[S].Cost;
  for (const Nest &Child : Tree.Children) {
    Estimate Own = estimate(Whole, Child);
    Result = {Result.Span + Own.Span, Result.Launches + Own.Launches};
  }
  if (Tree.Type == Nest::Kind::Sequential) {
    Expr Steps = Whole.only(Tree.Statements).range(Tree.Band.front()).size();
    return {Result.Span * Steps, Result.Launches * Steps};
  }
  constexpr int64_t DiagonalsPerLaunch = 32, TilesPerDiagonal = 4;
  if (Tree.Type == Nest::Kind::Tiled)
    return {
        min(Result.Span, Whole.only(Tree.Statements).work() / TilesPerDiagonal),
        Result.Launches / DiagonalsPerLaunch + 1};
  return {Result.Span, Tree.Band.empty() ? Result.Launches : 1};
}

/// The span of \p Tree if its scans are parallel, or nothing if it has none.
/// \p Here is at one iteration of the loops around it.
static std::optional<Expr> spanWithScans(const Scope &Whole, const Scope &Here,
                                         const Nest &Tree,
                                         const ScanTest &IsScan) {
  // Two passes, each about as deep as the tree over a block's threads.
  constexpr int64_t ScanSteps = 64;
  if (canUseThreads(Tree) || Tree.Type == Nest::Kind::Leaf)
    return std::nullopt;
  if (IsScan(Here, Tree))
    return ScanSteps * estimate(Whole, Tree.child()).Span;
  // One thread runs a loop that has no parallel band, with any scan in it.
  if (!Tree.Band.empty() && !hasParallelism(Tree))
    return std::nullopt;
  const Scope Inside = Here.only(Tree.Statements).at(bandOf(Tree));
  Expr Span;
  bool HasScan = false;
  for (const Nest &Child : Tree.Children) {
    const std::optional<Expr> Own = spanWithScans(Whole, Inside, Child, IsScan);
    HasScan |= Own.has_value();
    Span = Span + (Own ? *Own : estimate(Whole, Child).Span);
  }
  if (!HasScan)
    return std::nullopt;
  return Tree.Band.empty()
             ? Span
             : Span *
                   Whole.only(Tree.Statements).range(Tree.Band.front()).size();
}

plan::Entry planEntry(const Region &Model, const Nest &Schedule,
                      const ScanTest &IsScan) {
  plan::Entry Result;
  for (const Assumption &Assumed : Model.Assumptions)
    Result.Tests.push_back(
        {(Assumed.Holds ? toExpr(*Assumed.Holds) : 1) && Assumed.Test,
         Assumed.Failure, Assumed.IsIfClause});
  for (const FinalValue &Final : Model.FinalValues)
    Result.FinalStores.push_back({Final.Address, Final.Bytes,
                                  toExpr(Final.Value.domain()),
                                  toExpr(Final.Value)});
  if (Model.Statements.empty())
    return Result;
  if (Expr NoOverflow = noOverflowCondition(Model); !NoOverflow.is(1))
    Result.Tests.push_back({NoOverflow, "a bound or a subscript is too large"});

  Scope Whole(Model);
  Estimate Found = estimate(Whole, Schedule);
  Result.Work = Whole.work();
  Result.Span = hasParallelism(Schedule) ? Found.Span : Result.Work;
  Result.Launches = max(Found.Launches, 1);
  Result.GpuSpan = Result.Span;
  if (IsScan)
    Result.GpuSpan =
        spanWithScans(Whole, Whole, Schedule, IsScan).value_or(Result.Span);
  return Result;
}

} // namespace accel
