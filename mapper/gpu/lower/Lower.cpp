// A kernel's outermost code: the copies that each block makes once, and the
// mapping of tiles to blocks.
//
//   for (tile = block; tile < rows * columns; tile += blocks) {
//     i0 = tile / columns; j0 = tile % columns; ...
//
// The grid has one dimension, so that no loop meets the limits of the other
// two. It covers the bounding box of the band, and the guards inside make that
// exact. Where each tile is known to have a block, there is no loop.

#include "gpu/lower/Lower.h"

#include <algorithm>

namespace accel::gpu {

using namespace plan;

/// False for the tiles of a bounding box that miss a triangular domain.
static Expr isOccupied(const Scope &Here, const Axes &Tile) {
  if (Tile.empty())
    return 1;
  Scope InBox = Here;
  for (const Axis &Along : Tile)
    InBox = InBox.assuming(withinTile(Here, {Along}).whereAnyRuns());
  return InBox.test(withinTile(Here, Tile).whereAnyRuns());
}

/// Runs \p Body for each tile along \p Tile, and sets \p Tiles to their number.
static Block forEachTile(const Lowering &Kernel, Axes Tile, Block Body,
                         Expr &Tiles) {
  const Scope &Here = Kernel.Facts.Here;
  Body = when(isOccupied(Here, Tile), std::move(Body));
  std::ranges::reverse(Tile);
  std::vector<Expr> Firsts, Counts;
  for (const Axis &Along : Tile) {
    const Range Values = Along.Tiles
                             ? Range{Along.Tiles->Begin * Along.Alignment,
                                     Along.Tiles->End * Along.Alignment}
                             : Here.range(*Along.Dim);
    Firsts.push_back(floorDiv(Values.Begin, Along.Alignment));
    Counts.push_back(ceilDiv(Values.End - Firsts.back() * Along.Alignment,
                             Along.size() * Along.Repeats));
    Tiles = Tiles * max(Counts.back(), 0);
  }

  const bool IsLoop = loopsOverTiles(Kernel.Config, Kernel.Placed);
  const Expr Number = variable(IsLoop ? "_tile" : BlockIndex[0]);
  const std::vector<Expr> Indices = delinearize(Number, Counts);
  Block Code;
  for (size_t D = 0; D < Tile.size(); ++D) {
    const Axis &Along = Tile[D];
    const int64_t Step = Along.size() / Along.Alignment;
    // The minimum changes no value, but gives fitsIn32Bits a quotient's bound.
    const bool IsQuotient =
        Kernel.Config.IsBounded && Indices[D].kind() == Expr::Kind::Div;
    const Expr First =
        Firsts[D] + (IsQuotient ? min(Indices[D], Counts[D]) : Indices[D]) *
                        (Step * Along.Repeats);
    if (Along.Repeats == 1)
      Code.emplace_back(Let{Along.counter(), First});
    else
      Body = loop(Along.counter(), First,
                  min(First + Step * Along.Repeats,
                      ceilDiv(Here.range(*Along.Dim).End, Along.Alignment)),
                  Step, std::move(Body));
  }
  append(Code, std::move(Body));
  if (Tiles.is(1))
    return substitute(std::move(Code), {{Number.name(), 0}});
  if (!IsLoop)
    return Code;
  return loop(Number.name(), variable(BlockIndex[0]), volume(Counts),
              variable(GridSize[0]), std::move(Code));
}

/// The code for all tiles of the grid.
static Block lowerGrid(const Lowering &Kernel, LoweredKernel &Result) {
  const Scope &Here = Kernel.Facts.Here;
  const Axes &Tile = Kernel.Config.Tile;
  const bool IsLoop = loopsOverTiles(Kernel.Config, Kernel.Placed);
  if (Kernel.Config.Type == KernelConfig::Kind::Teams)
    return forEachTile(Kernel, Tile,
                       unrollAndJam(lowerTeam(Kernel, Result.Setup), Tile),
                       Result.Tiles);

  if (Kernel.Config.Type == KernelConfig::Kind::Tiles) {
    const Scope InTile = withinTile(withinGrid(Here, Tile), Tile);
    const bool Repeats =
        any_of(Tile, [](const Axis &Along) { return Along.Repeats > 1; });
    return forEachTile(Kernel, Tile,
                       aroundCopies(Kernel, InTile, Kernel.Placed.Shared,
                                    lowerBlockTile(Kernel, InTile),
                                    IsLoop || Repeats),
                       Result.Tiles);
  }

  const Scope InTile = withinTile(Here, Tile);
  const isl::set AnyRuns = InTile.whereAnyRuns();
  Block Code =
      when(Here.test(AnyRuns),
           aroundCopies(Kernel, InTile.assuming(AnyRuns), Kernel.Placed.Shared,
                        lowerTeam(Kernel, Result.Setup), IsLoop));
  if (Kernel.Config.Type == KernelConfig::Kind::Panel)
    return forEachTile(Kernel, Tile, std::move(Code), Result.Tiles);

  // The diagonal and the other axes fix a tile's place along the first.
  const Axes Others(Tile.begin() + 1, Tile.end());
  Expr First = variable(Wave);
  for (const Axis &Along : Others)
    First = First - variable(Along.counter());
  Code.insert(Code.begin(), Let{Tile.front().counter(), First});
  return forEachTile(Kernel, Others, std::move(Code), Result.Tiles);
}

LoweredKernel lower(const KernelFacts &Facts, const KernelConfig &Config,
                    const Placement &Placed) {
  LoweredKernel Result{.Buffers = Placed.Buffers,
                       .Setup = Placed.Buffers.allocations(Memory::Global)};
  const Lowering Kernel{Facts, Config, Placed, Result.Buffers};
  Block Body;
  for (const RegisterTile &Scalar : Placed.Scalars)
    append(Body, copyRegisters(Facts, Facts.Here, Scalar, Direction::In));
  for (const Table &Copied : Placed.Tables)
    append(Copied.Copy.Buffer.Space == Memory::Constant ? Result.Setup : Body,
           fillTable(Kernel, Copied));
  append(Body, lowerGrid(Kernel, Result));
  // What has not been jammed is code for a single iteration.
  Result.Body = substitute(aroundGridReduction(Kernel, std::move(Body)),
                           {{UnrollIndex, 0}});
  Result.Finisher = lowerFinisher(Kernel);
  return Result;
}

} // namespace accel::gpu
