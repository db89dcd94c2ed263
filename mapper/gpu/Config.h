// A kernel's configuration: how its iterations go to blocks, warps and threads.
// It is the result of choose/, and with the facts it determines the kernel.

#ifndef ACCEL_MAPPER_GPU_CONFIG_H
#define ACCEL_MAPPER_GPU_CONFIG_H

#include "analysis/FullTiles.h"

#include <bit>

namespace accel::gpu {

/// The most threads of a block, and of a multiprocessor.
inline constexpr int64_t MaxThreads = 1024, ResidentThreads = 2048;

/// Of each 8×8 sums of an `mma`, a thread has two neighbours in one row. That
/// fixes the first two axes of a tile.
inline constexpr int64_t MmaColumnLanes = 4, MmaColumnVector = 2;
inline constexpr int64_t MmaRowLanes = 8;

/// The variable that says which of a thread's iterations some code is for,
/// until unroll-and-jam replaces it.
inline constexpr const char *UnrollIndex = "_unrolled";

/// One loop's share of a tile. With Threads = 4, WarpLanes = 2, Unroll = 4 and
/// Vector = 2, its 16 iterations go to the threads 0011001122332233.
struct Axis {
  const Dimension *Dim = nullptr;
  int64_t Threads = 1;
  /// The iterations that a thread runs together, and how many are adjacent.
  int64_t Unroll = 1;
  int64_t Vector = 1;
  /// How many of the threads are in one warp, if warps are tiled; otherwise 0.
  int64_t WarpLanes = 0;
  /// The tiles that a block runs one after another.
  int64_t Repeats = 1;
  /// Tiles start at multiples of this, which divides their size.
  int64_t Alignment = 1;
  /// The thread's place among the lanes, or all threads, and its warp's.
  Expr Lane;
  Expr Warp;
  /// The values of counter() that a launch covers, if not all.
  std::optional<Range> Tiles;
  /// For tiles whose two sides slant differently: a second dimension that must
  /// also lie in the tile.
  const Dimension *Other = nullptr;

  int64_t size() const { return Threads * Unroll; }
  /// The variable that holds the tile's start, divided by Alignment.
  std::string counter() const { return "_tile" + Dim->Name; }
  Expr origin() const { return Alignment * variable(counter()); }
  TileSide side(isl::ctx Context) const {
    return {Dim, parameter(Context, counter()).scale(Alignment), size()};
  }
};

/// The axis of adjacent threads comes first.
using Axes = std::vector<Axis>;

/// The iterations that a thread runs together.
int64_t unrollOf(const Axes &Tile);
/// The values of the counters, and of UnrollIndex, in the \p Index-th of those.
Bindings bindIteration(const Axes &Tile, int64_t Index);
/// The axes along which the threads of one warp differ.
Axes axesInWarp(const Axes &Tile);
/// As in "i, j in tiles of 64×64".
std::string describe(const Axes &Tile);

/// Tells \p Outer that no tile, and no iteration, lies before the first tile.
Scope withinGrid(const Scope &Outer, const Axes &Tile);
/// The instances of \p Outer in the current tile.
Scope withinTile(Scope Outer, const Axes &Tile);
/// The instances of \p Outer in one iteration of the grid.
Scope atIteration(const Scope &Outer, const Axes &Tile);

/// Threads that run one iteration together, as in OpenMP. A block has Count.
struct Team {
  int64_t Size = 1;
  int64_t Count = 1;
  /// Whether its threads are neighbours; if not, they are Count apart.
  bool Adjacent = true;
  /// The most iterations of an inner loop that a thread runs together.
  int64_t MaxUnroll = 1;
  /// A thread's place in its team, and the team's in the block.
  Expr Rank;
  Expr Index;

  /// All \p Threads of a block of one dimension.
  static Team wholeBlock(int64_t Threads) {
    return {.Size = Threads, .Rank = variable(plan::ThreadIndex[0])};
  }
};

struct KernelConfig {
  enum class Kind : uint8_t {
    /// Each thread runs whole iterations of Tile; without axes, the whole tree.
    Tiles,
    /// Each team runs one iteration of Tile; without axes, the whole tree.
    Teams,
    /// One team runs each tile of a diagonal of a Tiled band.
    Wavefront,
    /// The same where no tile depends on another, so that all run at once.
    Panel,
  };

  Kind Type = Kind::Tiles;
  Axes Tile;
  std::array<int64_t, 3> Threads = {1, 1, 1};
  /// Whether a later candidate takes the largest problems, so that this one can
  /// have 32-bit indices and a block for each tile.
  bool IsBounded = false;

  /// The iterations of a long loop for which shared tiles are copied in at
  /// once, if they fit. With 0, no loop is strip-mined.
  int64_t StripSize = 0;
  /// Whether to look for that loop inside other long ones.
  bool StripMinesInnerLoops = false;
  bool UsesMma = false;
  /// Whether a clause's tile was too large for the registers, so that its
  /// unrolling became Repeats.
  bool ExceedsRegisters = false;

  Team Members;
  /// A reduction that is too long for one team. A first kernel runs only that,
  /// with a layer of blocks for each slice, and a second combines the slices.
  const Nest *Sliced = nullptr;
  bool ComputesSlices = false;
  /// For a wavefront whose threads each own several adjacent values of one of
  /// the band's two dimensions: the other, along which they march.
  const Dimension *Marching = nullptr;

  int64_t threads() const { return Threads[0] * Threads[1] * Threads[2]; }
  /// The thread's number within its block.
  Expr rank() const;
  /// Sets Threads, and each axis's Lane and Warp, from the sizes of the axes.
  void assignThreads();
  /// What is parallel and how it is tiled, for people.
  std::string describe(const Nest &Tree) const;
};

inline int64_t powerOfTwoCeil(int64_t Value) {
  return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(Value)));
}

} // namespace accel::gpu

#endif
