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

/// Adds \p Next to \p Built, unless it is never legal. Returns whether it is
/// always chosen, as it may be with constant sizes: the rest would be dead
/// code.
static bool offer(std::vector<plan::Candidate> &Built, plan::Candidate Next) {
  if (Next.Legal.is(0))
    return false;
  Built.push_back(std::move(Next));
  return Built.back().Legal.is(1) && Built.back().Preferred.is(1);
}

/// Appends to \p Built the variants of a site that its own ranking gives.
static void offerRanked(const KernelSite &Site, const KernelFacts &Facts,
                        std::vector<plan::Candidate> &Built) {
  const Ranking Ranked = chooseConfigs(Facts);
  Site.Output.Candidates += Ranked.Text;
  for (const std::string &Warning : Ranked.Warnings)
    Site.warn(Warning);
  if (Built.empty())
    if (std::optional<Remark> Narrow = explainNarrow(Facts, Ranked.Chosen))
      Site.Output.Remarks.push_back(std::move(*Narrow));
  for (const Candidate &Option : Ranked.Chosen) {
    if (Option.Preferred.is(0))
      continue;
    plan::Candidate Next = build(Site, Facts, Option.Config, Option.Preferred);
    Next.IsRival = Option.Class >= ProblemClass::Huge &&
                   Option.Config.Type == KernelConfig::Kind::Tiles;
    if (offer(Built, std::move(Next)))
      break;
  }
}

static Block mapBand(const KernelSite &Site, const KernelFacts &Facts) {
  const std::vector<SharedSite> Forms = shareLoops(Facts);
  std::vector<plan::Candidate> Built;
  if (none_of(Forms, [&](const SharedSite &Form) {
        if (Form.Preferred.is(0))
          return false;
        const KernelSite Own{Site.Here.in(Form.Model), Form.Tree, Site.Global,
                             Site.Output};
        const KernelFacts Shared(Own);
        return offer(Built,
                     build(Own, Shared, chooseTeams(Shared, Form.TeamSize),
                           Form.Preferred));
      }))
    offerRanked(Site, Facts, Built);
  // Only a shared form's tree shows the reductions inside statements.
  const Nest &Tree = Forms.empty() ? Site.Tree : Forms.back().Tree;
  return KernelSite{Site.Here, Tree, Site.Global, Site.Output}.chooseAtRunTime(
      std::move(Built));
}

/// A variant's \p Legal for all \p Values of a host loop's \p Counter. The test
/// for 32 bits only grows stricter with a variable's magnitude.
static Expr legalThroughout(const Expr &Legal, const char *Counter,
                            const Range &Values) {
  return substitute(Legal, {{Counter, max(0 - Values.Begin, Values.End)}});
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
    std::vector<plan::Candidate> Built;
    for (const bool IsBounded : {true, false}) {
      Config.IsBounded = IsBounded;
      plan::Candidate Next = build(Site, Facts, Config, 1);
      if (offer(Built, {legalThroughout(Next.Legal, Wave, {First, Last + 1}),
                        1,
                        {For{Wave, First, Last + 1, 1, For::Hint::Plain,
                             std::move(Next.Body)}}}))
        break;
    }
    return Site.chooseAtRunTime(std::move(Built));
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

/// A host loop over the diagonals of a Tiled band, with no tiles.
static Block mapDiagonals(KernelSite Site) {
  const Nest &Diagonals = Site.Tree.child(), &Cells = Diagonals.child();
  const Nest Parts =
      Cells.Type == Nest::Kind::Sequence ? Cells : sequenceOf({Cells});
  Block Code = Site.allocateLocals(Diagonals);
  append(Code, loopOver(Site.Here, Diagonals.Band.front(), For::Hint::Plain,
                        [&](const Scope &Inside) {
                          return mapParts(
                              {Inside, Parts, Site.Global, Site.Output}, Parts);
                        }));
  return Code;
}

/// The kernels for \p Parts where the locals between them fit in memory, and
/// otherwise one for the whole site.
static Block mapPartsIfRoom(const KernelSite &Site, const KernelFacts &Facts,
                            const Alternative &Parts) {
  const int64_t Room = Facts.Tune.MaxScratchBytes;
  Expr Total;
  for (unsigned Local : localsSpanning(Facts.Model, Parts.Tree, Site.Global)) {
    const Storage Box = storageFor(
        Site.Here, referencesOf(Facts.Model, Site.Tree.Statements, Local), "",
        Memory::Global);
    // It saturates, since the sides may be anything.
    Expr Bytes = Facts.Model.Arrays[Local].ElementBytes;
    for (const Expr &Side : Box.Sizes)
      Bytes = min(Bytes * min(Side, Room + 1), Room + 1);
    Total = Total + Bytes;
  }
  const Expr Fits = lessEqual(Total, Room);
  std::vector<plan::Candidate> Built;
  if ((Fits && Parts.Preferred).is(0) ||
      !offer(Built, {Fits, Parts.Preferred, mapParts(Site, Parts.Tree)}))
    Built.push_back({.Body = mapBand(Site, Facts)});
  return Site.chooseAtRunTime(std::move(Built));
}

/// Maps a site whose locals have their storage, in the shape that suits it.
static Block mapReshaped(const KernelSite &Site) {
  const KernelFacts Facts(Site);
  if (Site.Tree.Type == Nest::Kind::Tiled)
    return hasLongCells(Facts) ? mapDiagonals(Site) : mapWavefront(Site, Facts);
  if (std::optional<Nest> Parts = distribute(Facts))
    return mapParts(Site, *Parts);
  if (std::optional<Alternative> Parts = isolateProduct(Facts))
    return mapPartsIfRoom(Site, Facts, *Parts);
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
  const KernelConfig Ordinary = choosePanel(Facts, Facts.Tune.BlockThreads);
  std::vector<plan::Candidate> Built;
  // The whole machine waits for the diagonal tile, so it gets a thread for each
  // element. So many have registers enough only for 32-bit indices.
  if (const int64_t Side = Facts.Tune.Pivots;
      Facts.Here.likelyExtent(Site.Tree.Band.front()) <= Side &&
      Side * Side > Ordinary.threads()) {
    KernelConfig Wide = choosePanel(Facts, std::min(Side * Side, MaxThreads));
    Wide.IsBounded = true;
    if (offer(Built, build(Site, Facts, Wide, 1)))
      return Site.chooseAtRunTime(std::move(Built));
  }
  Built.push_back({.Body = launch(Site, compile(Site, Facts, Ordinary))});
  return Site.chooseAtRunTime(std::move(Built));
}

/// A host loop over blocks of pivots, if \p Site is an elimination.
static std::optional<Block> mapPivots(KernelSite Site) {
  const Tuning Tune(Site.machine().Overrides);
  const Region &Model = Site.Here.region();
  Block Code = Site.allocateLocals(Site.Tree), Body;
  const std::vector<PivotPhase> Phases = blockPivots(Tune, Site);
  if (Phases.empty())
    return std::nullopt;
  // The other locals live within one pivot, so all blocks reuse their storage.
  for (unsigned Local : unplacedLocals(Model, Site.Tree, Site.Global)) {
    Storage &Home = Site.Global[Local] =
        storageFor(withinPivots(Tune, Site),
                   referencesOf(Model, Site.Tree.Statements, Local),
                   Model.Arrays[Local].Name, Memory::Global);
    Code.emplace_back(Allocate{Home.Buffer});
  }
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

/// The same, with copies of each pivot's row and column if it needs them.
static std::optional<Block> mapElimination(const KernelSite &Site) {
  if (std::optional<Block> Code = mapPivots(Site))
    return Code;
  const std::optional<ScheduledRegion> Copied = copyPivots(Site);
  if (!Copied)
    return std::nullopt;
  return mapPivots({Scope(Copied->Model)
                        .only(Copied->Tree.Statements)
                        .assuming(Site.Here.known()),
                    Copied->Tree, Site.Global, Site.Output});
}

/// A host loop over blocks of steps, which is legal only for a stencil whose
/// indices fit in 32 bits.
static plan::Candidate mapStencil(const KernelSite &Site) {
  const std::optional<TimeTiles> Tiled =
      tileSteps(Tuning(Site.machine().Overrides), Site);
  if (!Tiled || Tiled->Preferred.is(0))
    return {.Legal = 0};
  const auto &[Begin, End] = Tiled->Blocks;
  const isl::set AnyRuns = Tiled->Here.whereAnyRuns();
  const Scope Busy = Tiled->Here.assuming(AnyRuns);
  Expr Legal = 1;
  std::vector<Variant> Phases;
  for (const Nest &Phase : Tiled->Phases) {
    const KernelSite Part{Busy, Phase, Site.Global, Site.Output};
    const KernelFacts Facts(Part);
    Phases.push_back(compile(Part, Facts, chooseTimeTile(Facts, Tiled->Size)));
    Legal =
        Legal && legalThroughout(Phases.back().Legal, StepBlock, Tiled->Blocks);
    if (Phases.back().Main.IndexBits != 32 || Legal.is(0))
      return {.Legal = 0};
  }
  Block Body;
  for (Variant &Phase : Phases)
    append(Body, launch(Site, std::move(Phase)));
  return {Legal, Tiled->Preferred,
          loop(StepBlock, Begin, End, 1,
               when(Tiled->Here.test(AnyRuns), std::move(Body)))};
}

/// Runs a sequential loop in one block where launches would cost more, and
/// otherwise several of its iterations for each launch if it can.
static Block mapLoop(const KernelSite &Site,
                     const std::function<Block()> &PlainLoop) {
  std::vector<plan::Candidate> Built;
  auto OfferOneBlock = [&] {
    const Expr Preferred = prefersOneBlock(Site);
    if (Preferred.is(0))
      return false;
    const KernelFacts Facts(Site);
    plan::Candidate Inside = build(Site, Facts, oneBlock(Facts), Preferred);
    Inside.Body = when(Facts.Here.test(Facts.Here.whereAnyRuns()),
                       std::move(Inside.Body));
    return offer(Built, std::move(Inside));
  };
  if (!OfferOneBlock() && !offer(Built, mapStencil(Site))) {
    std::optional<Block> Blocked = mapElimination(Site);
    Built.push_back({.Body = Blocked ? std::move(*Blocked) : PlainLoop()});
  }
  return Site.chooseAtRunTime(std::move(Built));
}

} // namespace accel::gpu

const accel::TargetMapper accel::GpuMapper{gpu::mapKernel, gpu::mapLoop};
