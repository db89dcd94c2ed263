// Tiles of a permutable band, run diagonal by diagonal.
//
//   for (sum) launch { each task runs a tile (t0, t1) with t0 + t1 == sum }
//
// No dependence runs backwards along any dimension of the band, so the tiles
// whose indices have the same sum are independent. A diagonal spans two or
// three dimensions, and a task loops over the rest.

#include "cpu/lower/Lower.h"
#include "host/TileBox.h"

#include <algorithm>

namespace accel::cpu {

using plan::Block;

/// Smaller tiles than \p Most, if there would be too few for the workers.
static TiledDimension cut(const Lowering &Kernel, const Dimension &Dim,
                          int64_t Most, Block &Host) {
  const Range Whole = Kernel.Facts.Here.range(Dim);
  const Expr Even = ceilDiv(Whole.size(), variable(plan::Workers) * 2);
  // Only a tile with all its rows has skewed blocks.
  const MicroKernel &Micro = Kernel.Config.Body.dominant();
  const bool IsFixed =
      Micro.Blocks == MicroKernel::Blocking::Skewed && Most == Micro.strip();
  const Expr Size = Kernel.define(
      Host, "size", IsFixed ? Most : min(max(Even, (Most + 7) / 8), Most));
  const Range Tiles = tilesOver(Whole, Size);
  return {&Dim,
          Size,
          {Kernel.define(Host, "begin", Tiles.Begin),
           Kernel.define(Host, "end", Tiles.End)}};
}

/// The number of the last diagonal of \p Box.
static Expr lastDiagonal(const TileBox &Box) {
  Expr Steps = 0;
  for (const TiledDimension &Side : Box)
    Steps = Steps + Side.Tiles.size() - 1;
  return Steps;
}

/// The tile of \p Box that a task runs in a loop over \p Diagonals, and the
/// number of tasks. The task's number gives all indices but the last, which is
/// what the sum leaves.
static std::pair<std::vector<Share>, Expr>
dealTiles(const Lowering &Kernel, const TileBox &Box, plan::For &Diagonals) {
  const Expr Sum = variable(Diagonals.Variable);
  std::vector<Share> Shares;
  Expr Tasks = 1, Left = Sum;
  for (size_t D = 0; D < Box.size(); ++D) {
    const auto &[Dim, Size, Tiles] = Box[D];
    Expr Index = Left;
    if (D + 1 < Box.size()) {
      const Expr First = Kernel.define(
          Diagonals.Body, "first", max(Sum + Tiles.size() - Diagonals.End, 0));
      const Expr Choices =
          Kernel.define(Diagonals.Body, "choices",
                        max(min(Sum + 1, Tiles.size()) - First, 1));
      Index = First + variable(plan::BlockIndex[0]) / Tasks % Choices;
      Left = Left - Index;
      Tasks = Tasks * Choices;
    }
    const Expr Start = (Tiles.Begin + Index) * Size;
    Shares.push_back({Dim, {Start, Start + Size}, Kernel.Config.TileSizes[D]});
  }
  return {Shares, Tasks};
}

/// The parameters for which \p Tile holds more than the independent sums of
/// \p Product. In `for (k) for (i > k) for (j > k) a[i][j] -= a[i][k] *
/// a[k][j]`, k must stay outermost only in the tiles that write what they also
/// read.
static isl::set whereNoProduct(const Scope &Tile, const Nest &Product) {
  const unsigned S = Product.Statements.front();
  isl::set Result = isl::set::empty(Tile.known().space());
  for (unsigned Other : Tile.statements())
    if (Other != S)
      Result = Result.unite(Tile.instances(Other).params());

  // { S[x] -> S[y] : x and y are in the same iteration of the parallel band }
  isl::map Together = Tile.instances(S).space().map_from_set().universe_map();
  for (const Dimension &Dim : Product.Band) {
    const isl::map Value = Dim.Values.at(S).as_map();
    Together = Together.intersect(Value.apply_range(Value.reverse()));
  }
  const std::vector<Reference> &References =
      Tile.region().Statements[S].References;
  for (const Reference &Write : References)
    for (const Reference &Any : References)
      if (Write.Writes && Any.Array == Write.Array)
        Result = Result.unite(Write.Access.apply_range(Any.Access.reverse())
                                  .subtract(Together)
                                  .intersect_domain(Tile.instances(S))
                                  .intersect_range(Tile.instances(S))
                                  .wrap()
                                  .params());
  return Result.coalesce();
}

/// Runs one tile: as a product where that is legal, and otherwise in order.
static Block lowerTile(const Lowering &Kernel, const Scope &Tile,
                       const AddressMap &Addresses) {
  Block Code = lowerNest(Kernel, Tile, Kernel.Config.Body, Addresses);
  for (const auto &[Product, Body] : Kernel.Config.Interiors) {
    const Scope Own = Tile.only(Product->Statements);
    const Scope Running = Own.assuming(Own.whereAnyRuns());
    const isl::set Illegal = whereNoProduct(Tile, *Product);
    if (!Running.known().is_subset(Illegal))
      Code = when(Own.test(Own.whereAnyRuns()) && !Running.test(Illegal),
                  lowerNest(Kernel, Running, Body, Addresses), std::move(Code));
  }
  return Code;
}

/// Loops over aligned tiles of the band's dimensions from \p First on.
static Block loopOverRest(const Lowering &Kernel, const Scope &Here,
                          size_t First, const AddressMap &Addresses) {
  const std::vector<Dimension> &Band = Kernel.Facts.Tree.Band;
  if (First == Band.size())
    return lowerTile(Kernel, Here, Addresses);
  const Range Whole = Here.range(Band[First]);
  const int64_t Size = Kernel.Config.TileSizes[First];
  const std::string Origin = Kernel.Memories.fresh("tile");
  const Scope Tile = Here.within(Band[First], Origin, Size);
  return {plan::For{Origin, floorDiv(Whole.Begin, Size) * Size, Whole.End, Size,
                    plan::For::Hint::Plain,
                    loopOverRest(Kernel, Tile, First + 1, Addresses)}};
}

Block lowerWavefront(const Lowering &Kernel) {
  const Nest &Tree = Kernel.Facts.Tree;
  KernelSite Site = Kernel.Site;
  Block Host = Site.allocateLocals(Tree);

  const size_t Rank = std::clamp<size_t>(Tree.Band.size() - 1, 2, 3);
  TileBox Whole;
  std::string Summary;
  for (size_t D = 0; D < Rank; ++D) {
    Whole.push_back(
        cut(Kernel, Tree.Band[D], Kernel.Config.TileSizes[D], Host));
    Summary += (D == 0 ? "tiles of " : ", ") + Tree.Band[D].Spelling;
  }
  const Expr Work = Kernel.define(
      Host, "work", Kernel.work() / max(lastDiagonal(Whole) + 1, 1));
  auto RunBox = [&](const TileBox &Box, const StorageMap &Arrays) -> Block {
    plan::For Diagonals{Kernel.Memories.fresh("diagonal"), 0,
                        lastDiagonal(Box) + 1};
    const auto [Shares, Tasks] = dealTiles(Kernel, Box, Diagonals);
    Block Body = runShares(Kernel, Shares, [&](const Scope &Own) {
      return loopOverRest(Kernel, Own, Rank, {Arrays});
    });
    Diagonals.Body.emplace_back(
        Kernel.launch(std::move(Body),
                      Summary + " across workers, by diagonals", Tasks, Work));
    return {std::move(Diagonals)};
  };
  Expr MostTasks = 1;
  for (size_t D = 0; D + 1 < Rank; ++D)
    MostTasks = MostTasks * max(Whole[D].Tiles.size(), 1);
  auto RunAll = [&](const StorageMap &Arrays) {
    return forEachBox(Site.Here, Whole,
                      [&](const TileBox &Box) { return RunBox(Box, Arrays); });
  };
  append(Host,
         withPartials(Kernel, MostTasks, /*Resets=*/true, Site.Global, RunAll));
  return Host;
}

} // namespace accel::cpu
