// What is tested and estimated each time a region is entered: the assumptions,
// the final values of counters, and the work, span and launches from which the
// runtime chooses a device.

#include "host/Entry.h"
#include "analysis/Dependences.h"
#include "analysis/Scope.h"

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

plan::Entry planEntry(const Region &Model, const Nest &Schedule) {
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
  return Result;
}

} // namespace accel
