// A GPU's kernels for one site: choose, place, lower and rewrite.

#include "MapKernel.h"
#include "gpu/Scans.h"
#include "gpu/choose/Choose.h"
#include "gpu/lower/Lower.h"
#include "host/TileBox.h"

#include <fmt/core.h>

namespace accel::gpu {

using namespace plan;

static constexpr int64_t MaxBlocks = (int64_t{1} << 31) - 1;

namespace {
/// One configuration's kernel, before it is added to the program.
struct Variant {
  Kernel Main;
  LoweredKernel Lowered;
  std::array<Expr, 3> Grid;
  Expr Legal;
  bool LoopsOverTiles;
};
} // namespace

static std::string summarize(const KernelFacts &Facts,
                             const KernelConfig &Config,
                             const Placement &Placed, const Block &Body) {
  std::string Text = Config.describe(Facts.Tree);
  for (const StripMinedLoop &Loop : Placed.StripMined)
    Text += "; " + describe({Loop.Strip});
  if (contains<Mma>(Body))
    Text += "; products by mma";
  if (Config.ComputesSlices)
    Text += fmt::format(", in each of {} blocks", Facts.Tune.Slices);
  return Text;
}

static Variant compile(const KernelSite &Site, const KernelFacts &Facts,
                       const KernelConfig &Config) {
  const Placement Placed = place(Facts, Config);
  LoweredKernel Lowered = lower(Facts, Config, Placed);
  const BufferTable &Buffers = Lowered.Buffers;
  Block Body = pipelineCopies(std::move(Lowered.Body), Buffers);
  Body =
      unrollPrivateIndices(std::move(Body), Facts.Model, Buffers,
                           {Facts.Tune.MaxUnrolledNodes, Facts.Tune.MaxGrowth});

  for (const std::string &Warning : Placed.Warnings)
    Site.warn(Warning);
  Kernel Main{.Summary = summarize(Facts, Config, Placed, Body),
              .Placements = Placed.Explanations,
              .Threads = Config.Threads,
              .Shared = Buffers.in(Memory::Shared),
              .Body = Buffers.allocations(Memory::Private)};
  append(Main.Body, std::move(Body));
  for (const Axis &Along : Config.Tile)
    Main.TileSizes.insert(Main.TileSizes.begin(), Along.size() * Along.Repeats);

  // A bounded variant may leave the problems that need 64 bits to a later one.
  std::array<Expr, 3> Grid{Lowered.Tiles,
                           Config.ComputesSlices ? Facts.Tune.Slices : 1, 1};
  const Expr IsNarrow =
      Config.IsBounded || Grid[0].constant() ? fitsIn32Bits(Main, Grid) : 0;
  Expr Legal = Placed.Fits;
  if (Config.IsBounded)
    Legal =
        Legal && (IsNarrow.is(0) ? lessEqual(Grid[0], MaxBlocks) : IsNarrow);
  if (Config.IsBounded ? !IsNarrow.is(0) : IsNarrow.is(1))
    Main.IndexBits = 32;
  const bool Loops = loopsOverTiles(Config, Placed);
  if (Loops)
    Grid[0] = min(Grid[0], Placed.MaxBlocks.value_or(MaxBlocks));
  return {std::move(Main), std::move(Lowered), Grid, Legal, Loops};
}

/// Adds \p Built to the program, and returns the host code that runs it.
static Block launch(const KernelSite &Site, Variant Built) {
  // A site's variants have their tables in common.
  std::vector<Buffer> &Constants = Site.Output.Program.Constants;
  for (const Buffer &Table : Built.Lowered.Buffers.in(Memory::Constant))
    if (!has(Constants, Table.Name, &Buffer::Name))
      Constants.push_back(Table);
  const unsigned Main = Site.addKernel(std::move(Built.Main));
  Block Code = std::move(Built.Lowered.Setup);
  if (Code.empty())
    return {Launch{Main, Built.Grid}};
  const Expr Blocks = variable(BlockCount);
  Code.emplace_back(Launch{Main, {Blocks, Built.Grid[1], 1}});
  if (Built.Lowered.Finisher)
    Code.emplace_back(
        Launch{Site.addKernel(std::move(*Built.Lowered.Finisher))});
  return {Let{BlockCount, Built.Grid[0]}, If{less(0, Blocks), std::move(Code)}};
}

/// Compiles \p Config. Adds its kernels to the program, unless it is never
/// legal.
static plan::Candidate build(const KernelSite &Site, const KernelFacts &Facts,
                             KernelConfig Config, const Expr &Preferred) {
  Variant Last = compile(Site, Facts, Config);
  // The slices' totals are indexed by block, so each block must have one tile.
  if (Last.Legal.is(0) || (Config.Sliced && Last.LoopsOverTiles))
    return {.Legal = 0};
  Expr Legal = Last.Legal;
  if (Config.Sliced) {
    Config.ComputesSlices = true;
    Variant First = compile(Site, Facts, Config);
    Legal = Legal && First.Legal;
    append(Last.Lowered.Setup, launch(Site, std::move(First)));
  }
  return {Legal, Preferred, launch(Site, std::move(Last))};
}

static Block mapBand(const KernelSite &Site, const KernelFacts &Facts) {
  const Ranking Ranked = chooseConfigs(Facts);
  Site.Output.Candidates += Ranked.Text;
  for (const std::string &Warning : Ranked.Warnings)
    Site.warn(Warning);
  std::vector<plan::Candidate> Built;
  for (const Candidate &Option : Ranked.Chosen) {
    if (Option.Preferred.is(0))
      continue;
    plan::Candidate Next = build(Site, Facts, Option.Config, Option.Preferred);
    if (Next.Legal.is(0))
      continue;
    Built.push_back(std::move(Next));
    // With constant sizes the choice is known, and the rest would be dead code.
    if (Built.back().Legal.is(1) && Built.back().Preferred.is(1))
      break;
  }
  return Site.chooseAtRunTime(std::move(Built));
}

/// A launch for each diagonal of tiles, and a block for each tile.
static Block mapWavefront(const KernelSite &Site, const KernelFacts &Facts) {
  KernelConfig Config = chooseWavefront(Facts);
  TileBox Whole;
  for (const Axis &Along : Config.Tile)
    Whole.insert(Whole.begin(),
                 {Along.Dim, Along.size(),
                  tilesOver(Site.Here.range(*Along.Dim), Along.size())});
  return forEachBox(Site.Here, Whole, [&](const TileBox &Box) -> Block {
    Expr First, Last;
    for (size_t D = 0; D < Box.size(); ++D) {
      Config.Tile[Box.size() - 1 - D].Tiles = Box[D].Tiles;
      First = First + Box[D].Tiles.Begin;
      Last = Last + Box[D].Tiles.End - 1;
    }
    return {For{Wave, First, Last + 1, 1, For::Hint::Plain,
                launch(Site, compile(Site, Facts, Config))}};
  });
}

/// Two passes over a loop with running totals, or one thread if it is short.
static Block mapScan(const KernelSite &Site, const KernelFacts &Facts,
                     const Scan &Found) {
  if (Found.Preferred.is(1))
    return lowerScan(Site, Facts, Found);
  return Site.chooseAtRunTime(
      {{.Preferred = Found.Preferred, .Body = lowerScan(Site, Facts, Found)},
       {.Body = mapBand(Site, Facts)}});
}

static Block mapKernel(const KernelSite &Given);

/// A kernel, or a few, for each child of \p Parts.
static Block mapParts(KernelSite Site, const Nest &Parts) {
  Block Code = Site.allocateLocals(Parts);
  for (const Nest &Part : Parts.Children) {
    const Scope Own = Site.Here.only(Part.Statements);
    append(Code, provided(Own, Own.whereAnyRuns(), [&](const Scope &Busy) {
             return mapKernel({Busy, Part, Site.Global, Site.Output});
           }));
  }
  return Code;
}

/// Maps a site whose locals have their storage, in the shape that suits it.
static Block mapReshaped(const KernelSite &Site) {
  const KernelFacts Facts(Site);
  if (Site.Tree.Type == Nest::Kind::Tiled)
    return mapWavefront(Site, Facts);
  if (std::optional<Nest> Parts = distribute(Facts))
    return mapParts(Site, *Parts);
  if (std::optional<Scan> Found = findScan(Facts.Tune, Site.Here, Site.Tree);
      Found && canLowerScan(Facts, *Found))
    return mapScan(Site, Facts, *Found);
  if (std::optional<CoalescedSite> Flat = coalesceLoops(Facts)) {
    const Scope Here = Scope(Flat->Model)
                           .only(Flat->Tree.Statements)
                           .assuming(Site.Here.known());
    append(Flat->Extents,
           mapReshaped({Here, Flat->Tree, Site.Global, Site.Output}));
    return Flat->Extents;
  }

  std::optional<Alternative> Other = hoistScatter(Facts);
  if (!Other || Other->Preferred.is(0))
    return mapBand(Site, Facts);
  KernelSite Hoisted{Site.Here, Other->Tree, Site.Global, Site.Output};
  Block Atomic = Hoisted.allocateLocals(Other->Tree);
  append(Atomic, mapBand(Hoisted, KernelFacts(Hoisted)));
  if (Other->Preferred.is(1))
    return Atomic;
  return Site.chooseAtRunTime(
      {{.Preferred = Other->Preferred, .Body = std::move(Atomic)},
       {.Body = mapBand(Site, Facts)}});
}

static Block mapKernel(const KernelSite &Given) {
  const Scope Here = Given.Here.only(Given.Tree.Statements);
  const Nest Tree =
      reshapeBands(Tuning(Given.machine().Overrides), Here, Given.Tree);
  KernelSite Site{Here, Tree, Given.Global, Given.Output};
  // Values that pass between blocks need global memory.
  Block Code = canUseThreads(Tree) ? Site.allocateLocals(Tree) : Block{};
  append(Code, mapReshaped(Site));
  return Code;
}

static Block mapPanel(const KernelSite &Site) {
  const KernelFacts Facts(Site);
  return launch(Site, compile(Site, Facts, choosePanel(Facts)));
}

/// A host loop over blocks of pivots, if \p Site is an elimination.
static std::optional<Block> mapElimination(KernelSite Site) {
  const Tuning Tune(Site.machine().Overrides);
  Block Code = Site.allocateLocals(Site.Tree), Body;
  const std::vector<PivotPhase> Phases = blockPivots(Tune, Site);
  if (Phases.empty())
    return std::nullopt;
  for (const PivotPhase &Phase : Phases)
    append(
        Body,
        provided(Phase.Here, Phase.Here.whereAnyRuns(), [&](const Scope &Busy) {
          const KernelSite Part{Busy, Phase.Tree, Site.Global, Site.Output};
          return Phase.Tree.Type == Nest::Kind::Tiled ? mapPanel(Part)
                                                      : mapKernel(Part);
        }));
  const Range Blocks =
      tilesOver(Site.Here.range(Site.Tree.Band.front()), Tune.Pivots);
  append(Code, loop(PivotBlock, Blocks.Begin, Blocks.End, 1, std::move(Body)));
  return Code;
}

/// Keeps a sequential loop inside one block, where launches would cost more.
static Block mapLoop(const KernelSite &Site,
                     const std::function<Block()> &PlainLoop) {
  auto OnHost = [&] {
    std::optional<Block> Blocked = mapElimination(Site);
    return Blocked ? std::move(*Blocked) : PlainLoop();
  };
  const Expr Preferred = prefersOneBlock(Site);
  if (Preferred.is(0))
    return OnHost();
  const KernelFacts Facts(Site);
  plan::Candidate Inside = build(Site, Facts, oneBlock(Facts.Tune), Preferred);
  Inside.Body =
      when(Facts.Here.test(Facts.Here.whereAnyRuns()), std::move(Inside.Body));
  if (Inside.Legal.is(1) && Preferred.is(1))
    return Inside.Body;
  return Site.chooseAtRunTime({Inside, {.Body = OnHost()}});
}

} // namespace accel::gpu

const accel::TargetMapper accel::GpuMapper{gpu::mapKernel, gpu::mapLoop};
