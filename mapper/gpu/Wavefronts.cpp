// Tiles that run by diagonals: a launch for each, and a block for each tile.

#include "gpu/Wavefronts.h"

#include "gpu/Copies.h"
#include "gpu/TeamCode.h"
#include "gpu/Variants.h"
#include "host/TileBox.h"

#include <algorithm>

namespace accel::gpu {

using namespace plan;

/// A variable of host code: the sum of the numbers of a tile along each axis.
static constexpr const char *Wave = "_wave";

static Axes chooseTile(const KernelSite &Site) {
  const std::vector<int64_t> &Asked = Site.Here.region().TileSizes;
  const std::vector<Dimension> &Band = Site.Tree.Band;
  Axes Tile;
  for (size_t D = 0; D < Band.size(); ++D) {
    // The threads share only the last two, and more tiles keep more blocks
    // busy.
    int64_t Size = D < Asked.size()      ? std::min(Asked[D], LargestTile)
                   : Band.size() == 2    ? 2 * WarpSize
                   : D + 2 < Band.size() ? 4
                                         : WarpSize;
    Tile.insert(Tile.begin(),
                {.Dim = &Band[D], .Points = Size, .Alignment = Size});
  }
  return Tile;
}

/// The dimension along which the threads that run \p Statement differ, or null.
static const Dimension *sharedDimension(const Nest &Tree, unsigned Statement) {
  const Nest *Shared = findAround(Tree, Statement, [](const Nest &Each) {
    return Each.Type == Nest::Kind::Parallel;
  });
  return Shared ? &Shared->Band.back() : nullptr;
}

/// The box that \p Refs touches in a tile, with rows of a length that puts the
/// elements of a diagonal in different banks.
static std::optional<Footprint>
footprintIn(const Scope &InTile, const Nest &Tree, const Group &Refs) {
  const isl::set Touched =
      Refs.touched(InTile).intersect_params(InTile.known());
  const Access &Typical = *Refs.Members.front();
  const Dimension *Along = sharedDimension(Tree, Typical.Id.Statement);
  Footprint Result;
  int64_t Step = 0;
  for (unsigned D = 0; D < Touched.tuple_dim(); ++D) {
    std::optional<Window> Side = coveringWindow(projectOnto(Touched, D));
    if (!Side)
      return std::nullopt;
    const int64_t Slope =
        Along ? Typical.Subscripts[D].slope(Along->Name).value_or(0) : 0;
    if (Step % 2 != 0 && (Side->Size + Slope) % 2 == 0)
      ++Side->Size;
    Step = (Step * Side->Size + Slope) % 2;
    Result.Sides.push_back({.First = toExpr(Side->Origin), .Size = Side->Size});
  }
  return Result.volume() < MostElements ? std::optional(Result) : std::nullopt;
}

static bool isReducedIn(const Nest &Tree, unsigned Array) {
  return anyNode(Tree, [&](const Nest &Each) {
    return std::ranges::count(Each.Reduced, Array) != 0;
  });
}

/// Every step of a tile waits for the one before, so latency is what counts,
/// and all that fits goes to shared memory. Written groups come first.
static std::vector<SharedTile> shareTile(Draft &Kernel, const Scope &InTile) {
  const Nest &Tree = Kernel.Site.Tree;
  std::vector<SharedTile> Tiles;
  for (const Group &Refs : copyableGroups(Kernel, Tree, Memory::Shared)) {
    if (Refs.source().rank() == 0 || Refs.Members.front()->Interior)
      continue;
    if (isReducedIn(Tree, Refs.array())) {
      Kernel.Obstacles[{Refs.array(), Memory::Shared}] =
          "a reduction combines its totals into it";
      continue;
    }
    std::optional<Footprint> Elements = footprintIn(InTile, Tree, Refs);
    if (!Elements) {
      Kernel.Obstacles[{Refs.array(), Memory::Shared}] =
          "a block's part of it has no small constant size";
      continue;
    }
    Tiles.insert(
        Refs.isWritten() ? Tiles.begin() : Tiles.end(),
        {Refs, *Elements, layOut(Refs, *Elements, Memory::Shared), 1, 1, true});
  }
  placeSharedTiles(Kernel, Tiles);
  // These boxes hold only the elements that are certainly accessed.
  Kernel.ReadOnlyTiles.clear();
  return Tiles;
}

static void build(Draft &Kernel, Axes Tile) {
  const Scope &Here = Kernel.Site.Here;
  const Scope InTile = withinTile(Here, Tile);
  int64_t Threads =
      std::clamp(powerOfTwoAbove(Tile.front().size()), WarpSize, BlockThreads);
  Kernel.Built.Threads[0] = Threads;
  Kernel.Built.Summary = describe(Tile) + ", which run by diagonals";

  // The diagonal and the other axes fix the place along the first.
  Expr First = Expr::variable(Wave);
  const Axis Implied = Tile.front();
  Tile.erase(Tile.begin());
  for (const Axis &Each : Tile)
    First = First - Expr::variable(Each.variable());
  Block Code{Let{Implied.variable(), First}};
  const isl::set Busy = InTile.whereAnyRuns();
  const Scope Inside = InTile.assuming(Busy);
  Team Members{.Size = Threads, .Rank = Kernel.rank()};
  reserveExchange(Kernel, Members);
  const std::vector<SharedTile> Shared = shareTile(Kernel, Inside);
  Block Work = runOnTeam(Kernel, Members, Inside, Kernel.Site.Tree, 1);
  append(Code, when(Here.test(Busy),
                    aroundCopies(Kernel, Inside, Shared, std::move(Work),
                                 Kernel.loopsOverTiles())));
  Block Body = forEachTile(Kernel, Here, Tile, std::move(Code));
  Kernel.Built.TileSizes.push_back(Implied.size());
  Kernel.finish(std::move(Body));
}

Block mapWavefronts(const KernelSite &Site) {
  Axes Tile = chooseTile(Site);
  TileBox Whole;
  for (const Axis &Each : Tile)
    Whole.insert(Whole.begin(),
                 {Each.Dim, Each.size(),
                  tilesOver(Site.Here.range(*Each.Dim), Each.size())});
  return forEachBox(Site.Here, Whole, [&](const TileBox &Box) -> Block {
    Expr First, Last;
    for (size_t D = 0; D < Box.size(); ++D) {
      const Range &Tiles = Box[D].Tiles;
      Tile[Box.size() - 1 - D].Tiles = Tiles;
      First = First + Tiles.Begin;
      Last = Last + Tiles.End - 1;
    }
    const Variant Only{1, [&](Draft &Kernel) { build(Kernel, Tile); }};
    return {For{Wave, First, Last + 1, 1, For::Hint::Plain,
                launchBest(Site, Accesses(Site), {&Only, 1})}};
  });
}

} // namespace accel::gpu
