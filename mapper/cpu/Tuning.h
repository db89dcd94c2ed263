// The CPU mapper's thresholds. Each has a key, a default, and the least and
// greatest values that `--accel-tune` accepts. A "cost" is in the unit of
// Statement::Cost, which is roughly one scalar instruction.

#ifndef ACCEL_MAPPER_CPU_TUNING_H
#define ACCEL_MAPPER_CPU_TUNING_H

#include "support/Tunable.h"

namespace accel::cpu {

struct Tuning : Tunable {
  using Tunable::Tunable;

  //===-- The cost model --------------------------------------------------===//

  /// Cost for each lane of a load, and of a store, whose elements are not
  /// neighbours. A core runs that many scalar instructions in the time.
  const int64_t GatherCost = threshold("cpu.gather-cost", 5, 0, 1000);
  const int64_t ScatterCost = threshold("cpu.scatter-cost", 8, 0, 1000);
  /// Cost of a vector that is read down a column, which no prefetcher follows.
  const int64_t MissCost = threshold("cpu.miss-cost", 3, 0, 1000);
  /// Cost of combining the lanes of a reduction, after its loop.
  const int64_t CombineCost = threshold("cpu.combine-cost", 8, 0, 1000);
  /// Percent that is added for splitting a sequence into micro-kernels, whose
  /// values then pass through memory.
  const int64_t FissionPenalty = threshold("cpu.fission-penalty", 10, 0, 1000);
  /// Percent that is added for keeping a sequential loop outside the parallel
  /// ones, which puts all their data between two uses of an element.
  const int64_t OuterLoopPenalty =
      threshold("cpu.outer-loop-penalty", 50, 0, 1000);
  /// Iterations of a loop that is no reason for blocking, and that fills
  /// vectors poorly.
  const int64_t ShortLoop = threshold("cpu.short-loop", 16, 1, 64);
  /// Iterations assumed of a long or unknown loop: enough to outweigh any short
  /// one.
  const int64_t UnknownTrips = threshold("cpu.unknown-trips", 256, 65, 1 << 16);

  //===-- Micro-kernels ---------------------------------------------------===//

  /// With 0 there are no lanes or rows, which compiles several times as fast.
  const bool HasMicroKernels = threshold("cpu.micro-kernels", 1, 0, 1) != 0;
  /// Cost of the jammed copies of a body together. They should stay in the
  /// cache of decoded instructions.
  const int64_t MaxJammedCost = threshold("cpu.jammed-cost", 320, 1, 4096);
  /// Rows that are jammed. Eight chains hide the latency of two FMA units.
  const int64_t MaxRows = threshold("cpu.rows", 8, 1, 16);
  /// Vectors side by side around an inner loop, where no rows are jammed.
  const int64_t MaxVectors = threshold("cpu.vectors", 4, 1, 8);
  /// Cost of a body below which, without fast masks, a scalar loop finishes a
  /// row sooner than a masked vector. Such a body calls no math function.
  const int64_t CheapBody = threshold("cpu.cheap-body", 40, 0, 4096);
  /// Registers that make one vector of a body that is not cheap. Its long
  /// chains of dependent operations then alternate.
  const int64_t Chains = threshold("cpu.chains", 2, 1, 4, PowerOfTwo);
  /// Iterations of an inner loop that is unrolled completely: a 3×3×3 filter.
  const int64_t MaxUnrolledTrips = threshold("cpu.unrolled-trips", 27, 0, 64);
  /// Cost of such loops together, which bounds the time to compile them.
  const int64_t MaxUnrolledCost =
      threshold("cpu.unrolled-cost", 1200, 1, 1 << 14);

  //===-- Caches ----------------------------------------------------------===//

  /// Steps of the inner loop in a packed panel. The panel of one row of
  /// micro-kernels then fills at most half of the first-level cache.
  const int64_t PanelDepth =
      threshold("cpu.panel-depth", 256, 16, 1024, PowerOfTwo);
  /// Rows that are read side by side, each by a hardware prefetcher.
  const int64_t Streams = threshold("cpu.streams", 8, 2, 64);
  /// Iterations on each side of a tile that reuses both rows and columns, so
  /// that it fits in the first-level cache.
  const int64_t SquareTile = threshold("cpu.square-tile", 64, 2, 1024);
  /// Iterations along the rows of a wavefront's tile, which keeps prefetchers
  /// busy; twice as many with lanes.
  const int64_t WavefrontRow = threshold("cpu.wavefront-row", 1024, 2, 1 << 16);
  /// Iterations across them without lanes: as many rows as prefetchers follow.
  /// With lanes it is twice that in a plane, and half in a volume.
  const int64_t WavefrontRows = threshold("cpu.wavefront-rows", 32, 4, 1024);
  /// Iterations on each side of a factorisation's tile. It is small, since only
  /// the tiles that miss every pivot run as products.
  const int64_t FactorTile = threshold("cpu.factor-tile", 48, 2, 1024);
  /// Bytes of one private buffer on a worker's stack, which may be small.
  const int64_t MaxStackBytes =
      threshold("cpu.stack-bytes", 16384, 1024, 16384);

  //===-- Tasks -----------------------------------------------------------===//

  /// Cost that repays handing a task to a worker.
  const int64_t MinTaskCost = threshold("cpu.task-cost", 8192, 1, 1 << 30);
  /// Tasks for each worker, so that a delayed one holds up little.
  const int64_t TasksPerWorker = threshold("cpu.tasks", 4, 1, 256);
  /// The same where iterations differ in length.
  const int64_t UnevenTasksPerWorker =
      threshold("cpu.uneven-tasks", 16, 1, 256);
  /// Bytes of one task's partial results, past which clearing and merging them
  /// is not worth the memory.
  const int64_t MaxPartialBytes =
      threshold("cpu.partial-bytes", 16 << 20, 0, 1 << 30);
  /// Percent of a loop's cost that may be serial. Past that, it takes most of
  /// the time once the rest is in lanes, and the loop becomes one kernel.
  const int64_t MaxSerialShare = threshold("cpu.serial-share", 20, 0, 100);
};

} // namespace accel::cpu

#endif
