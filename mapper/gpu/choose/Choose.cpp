// Ranks a site's candidates, and keeps the cheapest for each class of problem.

#include "gpu/Registers.h"
#include "gpu/choose/Candidates.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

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

std::optional<plan::Remark>
explainNarrow(const KernelFacts &Facts, const std::vector<Candidate> &Chosen) {
  const unsigned S = heaviestStatement(Facts.Model, Facts.Tree);
  const Statement &Heaviest = Facts.Model.Statements[S];
  double Cost = static_cast<double>(Heaviest.Cost);
  for (const Dimension *Dim : dimensionsOf(Facts.Tree, S))
    Cost *= static_cast<double>(Facts.Loops.window(S, *Dim)
                                    ? Facts.Loops.window(S, *Dim)->Size
                                    : Facts.Tune.NarrowCost);
  if (Cost < static_cast<double>(Facts.Tune.NarrowCost))
    return std::nullopt;

  int64_t Most = 1;
  for (const Candidate &Option : Chosen) {
    const KernelConfig &Config = Option.Config;
    int64_t Busy =
        Config.Members.Size * (Config.Sliced ? Facts.Tune.Slices : 1);
    for (const Axis &Along : Config.Tile)
      Busy = std::min(Busy * Facts.Here.likelyExtent(*Along.Dim), MaxThreads);
    if (!Option.Preferred.is(0))
      Most = std::max(Most, Busy);
  }
  if (Most >= MaxThreads)
    return std::nullopt;
  return plan::Remark{
      plan::Remark::Kind::Missed, Heaviest.Where,
      Most == 1 ? "a GPU runs this on one thread, since no loop around it is "
                  "parallel enough"
                : fmt::format("a GPU runs this on at most {} threads, since "
                              "its parallel loops are short",
                              Most)};
}

static int64_t costOf(const Region &Model, const Nest &Tree) {
  int64_t Cost = 0;
  for (unsigned S : Tree.Statements)
    Cost += Model.Statements[S].Cost;
  return Cost;
}

/// For a band of two dimensions that runs cheap cells by diagonals, of which
/// the threads share one dimension: the other. Otherwise null.
static const Dimension *findMarchingDimension(const KernelFacts &Facts) {
  const Nest &Tree = Facts.Tree, &Diagonals = Tree.child();
  if (Tree.Band.size() != 2 || Diagonals.Type != Nest::Kind::Sequential ||
      costOf(Facts.Model, Tree) > Facts.Tune.CheapCell)
    return nullptr;
  const Nest &Cells = Diagonals.child();
  if (Cells.Type != Nest::Kind::Parallel || Cells.Band.size() != 1 ||
      Cells.child().Type != Nest::Kind::Leaf)
    return nullptr;
  for (size_t Own : {0, 1})
    if (all_of(Tree.Statements, [&](unsigned S) {
          const isl::aff &Owned = Tree.Band[Own].Values.at(S);
          const isl::pw_aff Sum =
              isl::pw_aff(Owned).add(Tree.Band[1 - Own].Values.at(S));
          return Owned.as_map().is_equal(Cells.Band[0].Values.at(S).as_map()) &&
                 Sum.as_map().is_equal(Diagonals.Band[0].Values.at(S).as_map());
        }))
      return &Tree.Band[1 - Own];
  return nullptr;
}

bool hasLongCells(const KernelFacts &Facts) {
  const Nest &Tree = Facts.Tree, &Diagonals = Tree.child();
  if (Tree.Band.size() != 2 || !Tree.Reduced.empty() ||
      Diagonals.Type != Nest::Kind::Sequential ||
      hasRequests(Facts.Model, Tree))
    return false;
  const unsigned S = heaviestStatement(Facts.Model, Tree);
  const Nest &Cells = Diagonals.child();
  const auto Parts = Cells.Type == Nest::Kind::Sequence
                         ? std::span<const Nest>(Cells.Children)
                         : std::span(&Cells, 1);
  return any_of(Parts, [&](const Nest &Part) {
    return Part.Type == Nest::Kind::Parallel && has(Part.Statements, S) &&
           Facts.Loops.trips(Part.child(), S) >= Facts.Tune.UnknownTrips;
  });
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
  if (Result.Threads[0] == 2 * WarpSize && Asked.empty())
    Result.Marching = findMarchingDimension(Facts);
  if (Result.Marching)
    Result.Threads[0] = WarpSize;
  Result.Members = Team::wholeBlock(Result.Threads[0]);
  return Result;
}

KernelConfig choosePanel(const KernelFacts &Facts, int64_t Threads) {
  const int64_t Size = Facts.Tune.Pivots;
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
    const unsigned S = heaviestStatement(Model, Tree);
    return lessEqual(iterationsOf(Here.only({S}), dimensionsOf(Tree, S)),
                     Tune.LaunchCost / (costOf(Model, Tree) + 1));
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

KernelConfig oneBlock(const KernelFacts &Facts) {
  // As many threads as a brief step has iterations. A costly body, which may
  // need many registers, thus keeps the ordinary number.
  int64_t Threads = Facts.Tune.BlockThreads;
  anyNode(Facts.Tree, [&](const Nest &Node) {
    if (!isUnordered(Node))
      return false;
    const Scope Here = Facts.Here.only(Node.Statements);
    const int64_t Brief =
        Facts.Tune.LaunchCost / (costOf(Facts.Model, Node) + 1);
    int64_t Iterations = 1;
    for (const Dimension &Dim : Node.Band)
      Iterations = std::min(Iterations * Here.likelyExtent(Dim), Brief);
    while (Threads < MaxThreads && 2 * Threads <= Iterations)
      Threads *= 2;
    return Threads == MaxThreads;
  });
  return {.Type = KernelConfig::Kind::Teams,
          .Threads = {Threads, 1, 1},
          .IsBounded = true,
          .Members = Team::wholeBlock(Threads)};
}

} // namespace accel::gpu
