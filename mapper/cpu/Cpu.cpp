// Kernels for a CPU, and how a parallel band is shared among the workers.

#include "cpu/Cpu.h"

#include "cpu/Blocking.h"
#include "cpu/Task.h"

#include <algorithm>
#include <set>

namespace accel::cpu {

using plan::Block;

namespace {
/// A dimension that tasks share, in multiples of Unit, and at least Least each.
struct Cut {
  const Dimension *Dim;
  int64_t Unit = 1;
  int64_t Least = 1;
};
} // namespace

/// The dimensions to cut, first those that lose least by it.
static std::vector<Cut> chooseCuts(const Facts &Given, const Nest &Tree,
                                   const Shape &Bundle) {
  std::vector<Cut> Result, Bundled;
  const bool Packed = Bundle.Blocks == Shape::Blocking::Packed;
  for (const Dimension &Dim : Tree.Band)
    if (&Dim == Bundle.Lane)
      // Each cut across the rows would pack the same panels again.
      Bundled.insert(Packed ? Bundled.begin() : Bundled.end(),
                     {&Dim, Bundle.strip(), Packed ? 4 : 1});
    else if (&Dim == Bundle.Jam)
      Bundled.insert(Packed ? Bundled.end() : Bundled.begin(),
                     {&Dim, Bundle.Rows, Packed ? 4 : 1});
    else
      Result.push_back({&Dim});
  Result.insert(Result.end(), Bundled.begin(), Bundled.end());
  // Every cut complicates the bounds inside, and two long ones are enough.
  size_t Kept = 0;
  for (int Long = 0; Kept < Result.size() && Long < 2; ++Kept)
    Long += Given.Estimates.trips(*Result[Kept].Dim) == Profile::Many;
  Result.resize(Kept);
  return Result;
}

/// Whether some iterations of the band may take much longer than others.
static bool isUneven(const Scope &Here, const Nest &Tree) {
  const unsigned Heaviest = heaviestStatement(Here.region(), Tree);
  const Dimensions All = dimensionsOf(Tree, Heaviest);
  Scope Inside = Here.only({Heaviest}).at(*All.front());
  std::set<std::string> Names;
  for (size_t D = 1; D < All.size(); ++D)
    Inside.range(*All[D]).size().collectVariables(Names);
  return Here.region().Statements[Heaviest].HasLoop ||
         Names.contains(All.front()->Name);
}

/// Runs \p Tree one iteration at a time.
static Strategy unbundled(const Nest &Tree) { return {&Tree, Shape()}; }

static Block mapParallel(const KernelSite &Site, bool MayBundle = true) {
  const Nest &Tree = Site.Tree;
  Draft Kernel(Site);
  const Dimensions Band = bandOf(Tree);
  const Strategy Chosen = MayBundle ? chooseStrategy(Kernel, Band, Tree.child())
                                    : unbundled(Tree.child());
  const Shape &Bundle = Chosen.dominant();

  Block Host;
  const Expr Work = Kernel.define(Host, "work", workOf(Site.Here, Bundle));
  const int64_t PerWorker = isUneven(Site.Here, Tree)                    ? 16
                            : Bundle.Blocks == Shape::Blocking::Streamed ? 1
                                                                         : 4;
  const Expr Wanted =
      Kernel.define(Host, "wanted", countTasks(Work, PerWorker));
  Expr Tasks = 1;
  std::vector<Share> Shares;
  std::string Summary;
  for (const auto &[Dim, Unit, Least] : chooseCuts(Kernel, Tree, Bundle)) {
    Range Whole = Site.Here.range(*Dim);
    Whole = {Kernel.define(Host, "begin", Whole.Begin),
             Kernel.define(Host, "end", Whole.End)};
    const Expr Parts = Kernel.define(
        Host, "parts",
        max(min(ceilDiv(Wanted, Tasks), ceilDiv(Whole.size(), Unit * Least)),
            1));
    const Expr Index = variable(plan::BlockIndex[0]) / Tasks % Parts;
    Shares.push_back({Dim, shareOf(Whole, Unit, Index, Parts)});
    Tasks = Tasks * Parts;
    Summary += (Summary.empty() ? "" : " and ") + Dim->Spelling;
  }

  Tiling Requested;
  std::vector<int64_t> Sizes = Kernel.Model.TileSizes;
  Sizes.resize(std::min(Sizes.size(), Band.size()));
  for (size_t D = 0; D < Sizes.size(); ++D)
    if (Sizes[D] > 1)
      Requested.emplace_back(Band[D], Sizes[D]);
  Block Body = runShares(Kernel, Site.Here, Shares, [&](const Scope &Own) {
    return loopOverTiles(Kernel, Own, Requested, [&](const Scope &Tile) {
      return runTask(Kernel, Tile, Band, Chosen, {Site.Global});
    });
  });
  Host.emplace_back(Kernel.finish(
      std::move(Body), Summary + " across workers" + describe(Bundle), Tasks,
      Work, Sizes));
  return limitCopies(Site, Kernel, std::move(Host));
}

Block mapSerial(const KernelSite &Site, bool MayBundle) {
  Draft Kernel(Site);
  const Strategy Chosen =
      MayBundle ? chooseStrategy(Kernel, {}, Site.Tree) : unbundled(Site.Tree);
  Block Host{
      Kernel.finish(runTask(Kernel, Site.Here, {}, Chosen, {Site.Global}),
                    "on one worker" + describe(Chosen.dominant()), 1, 0)};
  return limitCopies(Site, Kernel, std::move(Host));
}

Block limitCopies(const KernelSite &Site, const Draft &Kernel, Block Host) {
  const Expr Fits = lessEqual(Kernel.bundledBytes(), MostWorkerBytes);
  if (Fits.is(1))
    return Host;
  Block Plain = Site.Tree.Type == Nest::Kind::Parallel
                    ? mapParallel(Site, /*MayBundle=*/false)
                    : mapSerial(Site, /*MayBundle=*/false);
  Site.Output.Kernels.back().Summary +=
      ", if a copy for each lane would take over 1 GB";
  return when(Fits, std::move(Host), std::move(Plain));
}

/// The cost of the statements in \p Depth loops that are in no parallel band.
static int64_t serialCost(const Region &Model, const Nest &Tree, size_t Depth) {
  int64_t Total = 0;
  if (Tree.Type >= Nest::Kind::Reduction)
    return Total;
  for (const Nest &Child : Tree.Children)
    Total += serialCost(Model, Child, Depth);
  if (Tree.Type == Nest::Kind::Leaf)
    for (unsigned S : Tree.Statements)
      if (Model.Statements[S].Loops.size() == Depth)
        Total += Model.Statements[S].Cost;
  return Total;
}

Block mapLoop(const KernelSite &Site, const std::function<Block()> &OnHost) {
  const Region &Model = Site.Here.region();
  const size_t Depth =
      Model.Statements[heaviestStatement(Model, Site.Tree)].Loops.size();
  int64_t Total = 0;
  for (unsigned S : Site.Tree.Statements)
    if (Model.Statements[S].Loops.size() == Depth)
      Total += Model.Statements[S].Cost;
  // Once the rest is in lanes, this share takes most of the time.
  constexpr int64_t SerialShare = 5;
  return serialCost(Model, Site.Tree, Depth) * SerialShare > Total
             ? mapSerial(Site)
             : OnHost();
}

Block mapKernel(const KernelSite &Site) {
  switch (Site.Tree.Type) {
  case Nest::Kind::Parallel:
    return mapParallel(Site);
  case Nest::Kind::Reduction:
    return mapReduction(Site);
  case Nest::Kind::Tiled:
    return mapWavefront(Site);
  default:
    return mapSerial(Site);
  }
}

} // namespace accel::cpu
