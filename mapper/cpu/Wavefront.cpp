// Tiles of a permutable band, run diagonal by diagonal.
//
// No dependence runs backwards along any dimension of the band, so the tiles
// whose indices have the same sum are independent. Each launch runs one such
// diagonal. It spans two or three dimensions, and a task loops over the rest.

#include "cpu/Cpu.h"
#include "cpu/Interior.h"
#include "cpu/Task.h"
#include "host/TileBox.h"

#include <algorithm>

namespace accel::cpu {

using plan::Block;

/// The last dimension of the band that runs along the rows of \p Statement's
/// largest array.
static size_t contiguousDimension(const Region &Model, const Nest &Tree,
                                  unsigned Statement) {
  size_t Result = Tree.Band.size() - 1;
  unsigned Rank = 0;
  for (const Reference &Ref : Model.Statements[Statement].References) {
    const Array &Of = Model.Arrays[Ref.Array];
    if (Ref.IsView || Of.isLocal() || Of.rank() <= Rank)
      continue;
    Rank = Of.rank();
    const isl::aff Column =
        interiorPiece(Ref).Subscripts.at(static_cast<int>(Rank) - 1);
    for (size_t D = 0; D < Tree.Band.size(); ++D)
      for (unsigned Loop = 0; Loop < Ref.Access.domain_tuple_dim(); ++Loop)
        if (coefficient(Column, Loop) != 0 &&
            coefficient(Tree.Band[D].Values.at(Statement), Loop) != 0)
          Result = D;
  }
  return Result;
}

/// Tiles are long along rows. Without lanes they are walked across the rows, so
/// they have no more of those than the prefetchers can follow.
static std::vector<int64_t> chooseSizes(const Facts &Given, const Nest &Tree,
                                        const Shape &Bundle, bool HasInterior) {
  const size_t Rank = Tree.Band.size();
  const unsigned Heaviest = heaviestStatement(Given.Model, Tree);
  std::vector<int64_t> Sizes(Rank, !Bundle.Lane ? 32 : Rank == 2 ? 64 : 16);
  Sizes[contiguousDimension(Given.Model, Tree, Heaviest)] =
      Bundle.Lane ? 2048 : 1024;
  // Loops inside the band's reuse the rows and columns of a square.
  if (dimensionsOf(Tree, Heaviest).size() > Rank)
    Sizes.assign(Rank, 64);
  // Only tiles away from every diagonal are interior, so these are small.
  if (HasInterior)
    Sizes.assign(Rank, 48);
  const std::vector<int64_t> &Requested = Given.Model.TileSizes;
  std::copy_n(Requested.begin(), std::min(Rank, Requested.size()),
              Sizes.begin());
  return Sizes;
}

/// Smaller tiles than \p Most, if there would be too few for the workers.
static TiledDimension cut(Draft &Kernel, const Scope &Here,
                          const Dimension &Dim, int64_t Most, Block &Host) {
  const Range Whole = Here.range(Dim);
  const Expr Size =
      Kernel.define(Host, "size",
                    min(max(ceilDiv(Whole.size(), variable(plan::Workers) * 2),
                            (Most + 7) / 8),
                        Most));
  const Range Tiles = tilesOver(Whole, Size);
  return {&Dim,
          Size,
          {Kernel.define(Host, "begin", Tiles.Begin),
           Kernel.define(Host, "end", Tiles.End)}};
}

/// The number of the last diagonal of \p Box.
static Expr lastDiagonal(const TileBox &Box) {
  Expr Steps = 0;
  for (const TiledDimension &Each : Box)
    Steps = Steps + Each.Tiles.size() - 1;
  return Steps;
}

/// The tile of \p Box that a task runs in a loop over \p Diagonals, and the
/// number of tasks. A task names all indices but the last, which is what the
/// sum leaves.
static std::pair<std::vector<Share>, Expr>
dealTiles(Draft &Kernel, const TileBox &Box, const std::vector<int64_t> &Sizes,
          plan::For &Diagonals) {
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
    Shares.push_back({Dim, {Start, Start + Size}, Sizes[D]});
  }
  return {Shares, Tasks};
}

/// Loops over aligned tiles of the band's dimensions from \p First on.
static Block loopOverRest(Draft &Kernel, const Scope &Here, const Nest &Tree,
                          const std::vector<int64_t> &Sizes, size_t First,
                          const BodyBuilder &Body) {
  if (First == Tree.Band.size())
    return Body(Here);
  const Range Whole = Here.range(Tree.Band[First]);
  const int64_t Size = Sizes[First];
  const std::string Origin = Kernel.fresh("tile");
  const Scope Tile = Here.within(Tree.Band[First], Origin, Size);
  return {plan::For{Origin, floorDiv(Whole.Begin, Size) * Size, Whole.End, Size,
                    plan::For::Hint::Plain,
                    loopOverRest(Kernel, Tile, Tree, Sizes, First + 1, Body)}};
}

Block mapWavefront(const KernelSite &Site) {
  const Nest &Tree = Site.Tree;
  Draft Kernel(Site);
  const Strategy Chosen = chooseStrategy(Kernel, {}, Tree.child());
  const std::vector<Nest> Interiors = findInteriorNests(Kernel, Tree);
  const std::vector<int64_t> Sizes =
      chooseSizes(Kernel, Tree, Chosen.dominant(), !Interiors.empty());

  KernelSite Allocated = Site;
  Block Host = Allocated.allocateLocals(Tree);
  const Places Where{Allocated.Global};

  const size_t Rank = std::clamp<size_t>(Tree.Band.size() - 1, 2, 3);
  TileBox Whole;
  std::string Summary;
  for (size_t D = 0; D < Rank; ++D) {
    Whole.push_back(cut(Kernel, Site.Here, Tree.Band[D], Sizes[D], Host));
    Summary += (D == 0 ? "tiles of " : ", ") + Tree.Band[D].Spelling;
  }
  Summary += " across workers, by diagonals" + describe(Chosen.dominant());
  const Expr Work = Kernel.define(Host, "work",
                                  workOf(Site.Here, Chosen.dominant()) /
                                      max(lastDiagonal(Whole) + 1, 1));

  auto RunTiles = [&](const Scope &Own) {
    return loopOverRest(Kernel, Own, Tree, Sizes, Rank, [&](const Scope &Tile) {
      Block Code = runTask(Kernel, Tile, {}, Chosen, Where);
      for (const Nest &Interior : Interiors)
        Code = preferInterior(Kernel, Tile, Interior, Where, std::move(Code));
      return Code;
    });
  };
  append(
      Host, forEachBox(Site.Here, Whole, [&](const TileBox &Box) -> Block {
        plan::For Diagonals{Kernel.fresh("diagonal"), 0, lastDiagonal(Box) + 1};
        const auto [Shares, Tasks] = dealTiles(Kernel, Box, Sizes, Diagonals);
        Diagonals.Body.emplace_back(
            Kernel.finish(runShares(Kernel, Site.Here, Shares, RunTiles),
                          Summary, Tasks, Work, Sizes));
        return {std::move(Diagonals)};
      }));
  return limitCopies(Site, Kernel, std::move(Host));
}

} // namespace accel::cpu
