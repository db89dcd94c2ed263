// Ranks a site's candidates, and keeps the cheapest for each class of problem.

#include "gpu/Registers.h"
#include "gpu/choose/Candidates.h"

#include <fmt/core.h>

#include <algorithm>

namespace accel::gpu {

Expr iterationsOf(const Scope &Here, const Dimensions &Band) {
  constexpr int64_t Plenty = 1 << 30;
  Expr Result = 1;
  for (const Dimension *Dim : Band) {
    Expr Size = min(Here.range(*Dim).size(), Plenty);
    Result = Result.is(1) ? Size : min(Result * Size, Plenty);
  }
  return Result;
}

static std::string describe(const Candidate &Option, const Nest &Tree,
                            bool IsChosen) {
  static constexpr const char *Classes[] = {"few-long-reductions",
                                            "long-inner-loops",
                                            "short-inner-loops",
                                            "short-rows",
                                            "huge",
                                            "large",
                                            "any"};
  return fmt::format("  {} {}, {}, cost {:.2f}: {}\n", IsChosen ? '*' : '-',
                     Classes[static_cast<int>(Option.Class)], Option.Name,
                     Option.Cost, Option.Config.describe(Tree));
}

Ranking chooseConfigs(const KernelFacts &Facts) {
  if (!isUnordered(Facts.Tree))
    return {{{"serial", ProblemClass::Any, {.StripSize = Facts.Tune.Strip}}}};
  const std::optional<int64_t> Registers = registersPerIteration(Facts);
  std::vector<Candidate> All = tileCandidates(Facts, Registers);
  append(All, teamCandidates(Facts));
  for (Candidate &Option : All)
    Option.Cost = estimateCost(Facts, Option.Config);
  sortBy(All, [](const Candidate &Option) {
    return std::pair(Option.Class, Option.Cost);
  });

  const Statement &Heaviest =
      Facts.Model.Statements[heaviestStatement(Facts.Model, Facts.Tree)];
  Ranking Result{.Text = "candidates for " + Heaviest.Name + "\n"};
  std::vector<Candidate> &Chosen = Result.Chosen;
  for (const Candidate &Option : All) {
    const bool IsChosen = Chosen.empty() || Chosen.back().Class != Option.Class;
    Result.Text += describe(Option, Facts.Tree, IsChosen);
    if (IsChosen)
      Chosen.push_back(Option);
  }

  if (!Facts.Model.TileSizes.empty() || !Facts.Model.ThreadCounts.empty()) {
    // What the clauses leave open stays as it is for the largest problems.
    const KernelConfig Asked = applyClauses(
        Facts, Chosen[Chosen[0].Class == ProblemClass::ShortRows].Config,
        Registers, Result.Warnings);
    Chosen = {{"clauses", ProblemClass::Large, Asked},
              {"clauses", ProblemClass::Any, Asked}};
    Result.Text += "  the clauses ask for " + Asked.describe(Facts.Tree) + "\n";
  }
  for (Candidate &Option : Chosen)
    Option.Config.IsBounded = Option.Class != ProblemClass::Any;
  return Result;
}

KernelConfig chooseWavefront(const KernelFacts &Facts) {
  const Tuning &Tune = Facts.Tune;
  const std::vector<int64_t> &Asked = Facts.Model.TileSizes;
  const std::vector<Dimension> &Band = Facts.Tree.Band;
  KernelConfig Result{KernelConfig::Kind::Wavefront};
  for (size_t D = Band.size(); D-- > 0;) {
    int64_t Size = D < Asked.size()      ? std::min(Asked[D], LargestTile)
                   : Band.size() == 2    ? 2 * Tune.WavefrontTile
                   : D + 2 < Band.size() ? Tune.WavefrontSteps
                                         : Tune.WavefrontTile;
    Result.Tile.push_back({.Dim = &Band[D], .Unroll = Size, .Alignment = Size});
  }
  Result.Threads[0] = std::clamp(powerOfTwoCeil(Result.Tile.front().size()),
                                 WarpSize, Tune.BlockThreads);
  Result.Members = Team::wholeBlock(Result.Threads[0]);
  return Result;
}

KernelConfig choosePanel(const KernelFacts &Facts) {
  const int64_t Size = Facts.Tune.Pivots, Threads = Facts.Tune.BlockThreads;
  return {.Type = KernelConfig::Kind::Panel,
          .Tile = {{.Dim = &Facts.Tree.Band.front(),
                    .Unroll = Size,
                    .Alignment = Size}},
          .Threads = {Threads, 1, 1},
          .Members = Team::wholeBlock(Threads)};
}

/// Whether one block would finish each kernel of \p Tree in about the time that
/// its launch takes.
static Expr isBrief(const Tuning &Tune, const Scope &Here, const Nest &Tree) {
  if (Tree.Type == Nest::Kind::Tiled)
    return 0;
  if (isUnordered(Tree)) {
    const Region &Model = Here.region();
    int64_t Cost = 1;
    for (unsigned S : Tree.Statements)
      Cost += Model.Statements[S].Cost;
    const unsigned S = heaviestStatement(Model, Tree);
    return lessEqual(iterationsOf(Here.only({S}), dimensionsOf(Tree, S)),
                     Tune.LaunchCost / Cost);
  }
  Expr All = 1;
  for (const Nest &Child : Tree.Children)
    if (Expr Own = isBrief(Tune, Here, Child); Own != All)
      All = All && Own;
  return All;
}

Expr prefersOneBlock(const KernelSite &Site) {
  return hasRequests(Site.Here.region(), Site.Tree)
             ? 0
             : isBrief(Tuning(Site.machine().Overrides), Site.Here, Site.Tree);
}

KernelConfig oneBlock(const Tuning &Tune) {
  return {.Type = KernelConfig::Kind::Teams,
          .Threads = {Tune.BlockThreads, 1, 1},
          .IsBounded = true,
          .Members = Team::wholeBlock(Tune.BlockThreads)};
}

} // namespace accel::gpu
