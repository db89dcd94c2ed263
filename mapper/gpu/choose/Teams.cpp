// Candidates in which a team of threads shares each iteration's inner loops.
//
//   for (i) for (j) y[i] += a[i][j] * x[j];     // with a reduction clause
//
// A thread for each i would read a[i][j] across the rows, and with few rows
// would leave the machine idle. A team for each i deals out j instead.

#include "gpu/Registers.h"
#include "gpu/choose/Candidates.h"

namespace accel::gpu {

/// Where each team is a warp.
static constexpr int64_t WarpsPerBlock = 4;

/// Whether no loop of \p Tree is around a barrier, so that teams with different
/// iterations can share a block.
static bool hasUniformBarriers(const KernelFacts &Facts, const Nest &Tree) {
  if (!Tree.Band.empty())
    return Facts.isWorkShared(Tree) || !Facts.hasSharedWork(Tree);
  return all_of(Tree.Children, [&](const Nest &Child) {
    return hasUniformBarriers(Facts, Child);
  });
}

/// Whether \p Loop is a reduction that can run before all else in the site.
static bool canSlice(const KernelFacts &Facts, const Nest &Loop) {
  if (Facts.Tree.Type != Nest::Kind::Parallel ||
      Loop.Type != Nest::Kind::Reduction)
    return false;
  for (const Access *Own : Facts.Uses.of(Loop.Statements))
    for (const Access *Other : Facts.Uses.of(Facts.Tree.Statements))
      if (Own->Source == Other->Source &&
          (Own->Ref->Writes || Other->Ref->Writes) &&
          !has(Loop.Statements, Other->Id.Statement) &&
          !has(Loop.Reduced, Own->Ref->Array))
        return false;
  const Scope Iteration =
      Facts.Here.at(bandOf(Facts.Tree)).only(Loop.Statements);
  return all_of(Loop.Reduced, [&](unsigned Array) {
    return fitsAccumulators(Facts.Tune, Iteration, Loop, Array);
  });
}

/// A block whose teams take adjacent iterations of the first of \p Band.
static KernelConfig teamsOf(const KernelFacts &Facts, const Dimensions &Band,
                            Team Members, const Nest *Sliced = nullptr) {
  const int RankAxis = Members.Adjacent ? 0 : 1, TeamAxis = 1 - RankAxis;
  Members.MaxUnroll = Facts.Tune.TeamUnroll;
  Members.Rank = variable(plan::ThreadIndex[RankAxis]);
  Members.Index = Members.Count > 1 ? variable(plan::ThreadIndex[TeamAxis]) : 0;
  KernelConfig Result{
      .Type = KernelConfig::Kind::Teams, .Members = Members, .Sliced = Sliced};
  Result.Threads[RankAxis] = Members.Size;
  Result.Threads[TeamAxis] = Members.Count;
  for (const Dimension *Dim : Band)
    Result.Tile.push_back({Dim});
  Result.Tile.front().Threads = Members.Count;
  Result.Tile.front().Lane = Members.Index;
  return Result;
}

KernelConfig chooseTeams(const KernelFacts &Facts, int64_t Size) {
  Dimensions Band = bandOf(Facts.Tree);
  std::ranges::reverse(Band);
  const bool SharesBlock =
      Size == WarpSize && hasUniformBarriers(Facts, Facts.Tree.child());
  KernelConfig Result =
      teamsOf(Facts, Band, {Size, SharesBlock ? WarpsPerBlock : 1});
  Result.IsBounded = true;
  return Result;
}

std::vector<Candidate> teamCandidates(const KernelFacts &Facts) {
  using enum ProblemClass;
  const Tuning &Tune = Facts.Tune;
  const Nest &Body = Facts.Tree.child();
  const Nest *Inner =
      findAround(Body, heaviestStatement(Facts.Model, Body),
                 [&](const Nest &Node) { return Facts.isWorkShared(Node); });
  if (!Inner || hasRequests(Facts.Model, Facts.Tree))
    return {};
  const Dimensions Band = Facts.byContiguity(Body, bandOf(Facts.Tree));
  const Dimension &Shared = *Facts.byContiguity(Body, bandOf(*Inner)).front();
  const Expr Iterations = iterationsOf(Facts.Here, bandOf(Facts.Tree));
  auto FewerThan = [&](int64_t PerProcessor) {
    return less(Iterations, PerProcessor * Facts.Machine.Processors);
  };
  const Expr Length =
      iterationsOf(Facts.Here.only(Inner->Statements), bandOf(*Inner));
  const bool MayShareBlock = hasUniformBarriers(Facts, Body);
  const bool AlongRows =
      Facts.contiguity(Body, Shared) > Facts.contiguity(Body, *Band.front());
  const bool IsProduct = findProductAxis(Facts, *Band.front());

  // Down columns, adjacent threads must keep adjacent iterations to coalesce.
  const Team Wide = MayShareBlock && !AlongRows
                        ? Team{.Size = 16, .Count = WarpSize, .Adjacent = false}
                        : Team{.Size = Tune.BlockThreads};
  const Expr FillsBlock = lessEqual(Tune.BlockThreads, Length);
  std::vector<Candidate> All;
  if (MayShareBlock && canSlice(Facts, *Inner))
    All.push_back(
        {"sliced", FewLongReductions, teamsOf(Facts, Band, Wide, Inner),
         FewerThan(Wide.Count) &&
             lessEqual(Tune.Slices * Wide.Size * Tune.TeamUnroll, Length)});
  if (!AlongRows || IsProduct) {
    All.push_back(
        {"teams", LongInnerLoops, teamsOf(Facts, Band, Wide),
         FewerThan(IsProduct || !MayShareBlock ? Tune.VeryFewIterations
                                               : Tune.FewIterations) &&
             FillsBlock});
    return All;
  }
  // Along rows, a team coalesces, and so wins for any number of iterations.
  All.push_back({"teams", LongInnerLoops, teamsOf(Facts, Band, Wide),
                 lessEqual(Tune.BlockTeamTrips * Tune.BlockThreads, Length) ||
                     (FillsBlock && FewerThan(WarpsPerBlock))});
  All.push_back(
      {"warps", ShortInnerLoops,
       teamsOf(Facts, Band, {WarpSize, MayShareBlock ? WarpsPerBlock : 1}),
       lessEqual(Tune.MinTeamTrips, Length)});
  return All;
}

} // namespace accel::gpu
