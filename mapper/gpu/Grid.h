// How the iterations of parallel loops are dealt to blocks, warps and threads.

#ifndef ACCEL_MAPPER_GPU_GRID_H
#define ACCEL_MAPPER_GPU_GRID_H

#include "gpu/Draft.h"

namespace accel::gpu {

/// One loop's share of a tile. With two threads in each of two warps, and four
/// points each in runs of two, the iterations go to threads 0011001122332233.
struct Axis {
  const Dimension *Dim = nullptr;
  int64_t Threads = 1;
  /// The iterations that a thread runs together, and how many are adjacent.
  int64_t Points = 1;
  int64_t Run = 1;
  /// How many of the threads are in one warp, if warps are tiled; otherwise 0.
  int64_t Lanes = 0;
  /// The tiles that a block runs one after another.
  int64_t Repeats = 1;
  /// Tiles start at multiples of this, which divides their size.
  int64_t Alignment = 1;
  /// The thread's place among the lanes, or all threads, and its warp's.
  Expr Lane;
  Expr Warp;
  /// The values of variable() that a launch covers, if not all.
  std::optional<Range> Tiles;

  int64_t size() const { return Threads * Points; }
  /// The variable that holds the tile's start, divided by Alignment.
  std::string variable() const { return "_tile" + Dim->Name; }
  Expr origin() const { return Alignment * Expr::variable(variable()); }
  isl::aff origin(isl::ctx Context) const;
  /// The iteration that is the thread's \p Point-th.
  Expr position(int64_t Point) const;
};

/// The axis of adjacent threads comes first.
using Axes = std::vector<Axis>;

int64_t pointsOf(const Axes &Tile);
Dimensions dimensionsOf(const Axes &Tile);
/// Makes it known that no tile, and no point, lies before the first tile.
Scope withinGrid(const Scope &Outer, const Axes &Tile);
/// The instances of \p Outer in the current tile.
Scope withinTile(Scope Outer, const Axes &Tile);

Spans boxOf(const Axes &Tile);
/// The axes along which the threads of one warp differ.
Axes axesInWarp(const Axes &Tile);

/// Sets the shape of the kernel's blocks, and each axis's Lane and Warp.
void assignThreads(Draft &Kernel, Axes &Tile);

/// As in "i, j in tiles of 64×64".
std::string describe(const Axes &Tile);

/// Runs \p Body for each tile of \p Here, in a block of its own. The grid has
/// one dimension, so that no loop meets the limits of the other two.
plan::Block forEachTile(Draft &Kernel, const Scope &Here, const Axes &Tile,
                        plan::Block Body);

} // namespace accel::gpu

#endif
