// A kernel's configuration: its tasks, cache tiles and micro-kernels.
//
// A parallel loop need not stay where the schedule has it. It is pending, and
// sinks until some subtree runs as a micro-kernel: a small box of iterations,
// in SIMD lanes and jammed rows, that go through the subtree's loops together.
//
//   parallel i, j               for (i0 += 8) for (j0 += 24)
//     sequential k        =>      for (k)
//       S                           S for 8 rows × 3 vectors of 8 lanes
//
// Each iteration keeps its own order, except in a Reduction band.

#ifndef ACCEL_MAPPER_CPU_CONFIG_H
#define ACCEL_MAPPER_CPU_CONFIG_H

#include "ir/Nest.h"

#include <memory>

namespace accel::cpu {

/// Loops, outermost first: a dimension, and how many of its values make a tile.
/// With a size of 1 it is an ordinary loop.
using Tiling = std::vector<std::pair<const Dimension *, int64_t>>;

/// A box of Rows values of Jam, by Vectors times Width values of Lane.
struct MicroKernel {
  /// How the one loop inside is strip-mined for the caches.
  enum class Blocking : uint8_t {
    None,
    /// Short strips, so that a few rows are read from end to end.
    Streamed,
    /// Long strips, whose operands are copied to dense panels and reused.
    Packed,
    /// Blocks of a wavefront's diagonals, whose arrays are copied to where each
    /// diagonal is contiguous. Lane is the loop inside that one.
    Skewed,
  };

  const Dimension *Lane = nullptr;
  int64_t Width = 1;
  int64_t Vectors = 1;
  const Dimension *Jam = nullptr;
  int64_t Rows = 1;
  Blocking Blocks = Blocking::None;
  /// The strips of Lane that are packed at once.
  int64_t Panels = 1;
  /// Whether the body is too large to have a second copy for full boxes.
  bool MaskedOnly = false;
  /// Whether partial boxes run in a scalar loop, since masks would cost more.
  bool ScalarEpilogue = false;
  /// Whether the strips of Lane must run in ascending order.
  bool InOrder = false;
  /// Instead of Lane: an innermost Reduction loop, as of a dot product, that
  /// LLVM's vectoriser spreads over lanes.
  const Dimension *Reduced = nullptr;
  /// The steps by which the innermost loops of a full box are unrolled, so that
  /// a lane that walks along its own row moves several elements at once.
  int64_t Steps = 1;
  /// The pending loops that run inside a Packed block, since like Jam they
  /// reuse the panels of the lanes.
  Dimensions Reusing;

  int64_t strip() const { return Width * Vectors; }
  int64_t packedStrip() const { return Panels * strip(); }
  Tiling reusingLoops() const;
  /// As in ", j in 3×8 lanes, i unrolled by 8".
  std::string describe() const;
};

struct Candidate {
  MicroKernel Micro;
  double Cost = 0;
};

/// How one task runs a subtree for the pending dimensions.
struct NestConfig {
  const Nest *Tree = nullptr;
  /// Absent if Tree's own loops come first, around Children.
  std::optional<MicroKernel> Micro;
  std::vector<NestConfig> Children;
  double Cost = 0;
  /// The loops over pending dimensions that go around all of that.
  Tiling Loops;
  /// What Micro was chosen from, best first.
  std::vector<Candidate> Ranked;

  /// The micro-kernel that takes most of the time.
  const MicroKernel &dominant() const;
  /// A line for each candidate of each micro-kernel.
  std::string describe(const Region &Model) const;
};

/// A dimension that tasks share, in multiples of Unit, at least Least of them.
struct TaskAxis {
  const Dimension *Dim;
  int64_t Unit = 1;
  int64_t Least = 1;
};

/// The trailing update of an LU-like factorisation, run as a matrix product. It
/// is legal only in some tiles of the wavefront.
struct InteriorProduct {
  /// It is on the heap because Body points into it.
  std::shared_ptr<const Nest> Tree;
  NestConfig Body;
};

struct KernelConfig {
  enum class Kind : uint8_t { Serial, Parallel, Reduction, Wavefront };

  Kind Type = Kind::Serial;
  NestConfig Body;
  std::vector<TaskAxis> TaskAxes;
  int64_t TasksPerWorker = 1;
  /// The loops in each task that go around Body.
  Tiling Loops;
  /// A wavefront's tiles, or those that a clause asks for.
  std::vector<int64_t> TileSizes;
  /// Whether the reduction's own loop is in lanes, each with its accumulators.
  bool ReducesInLanes = false;
  std::vector<InteriorProduct> Interiors;
};

} // namespace accel::cpu

#endif
