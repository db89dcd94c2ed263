// The GPU mapper's thresholds. Each has a key, a default, and the least and
// greatest values that `--accel-tune` accepts. The defaults come from reasoning
// about an H100. A "cost" is in the unit of Statement::Cost.

#ifndef ACCEL_MAPPER_GPU_TUNING_H
#define ACCEL_MAPPER_GPU_TUNING_H

#include "support/Tunable.h"

namespace accel::gpu {

struct Tuning : Tunable {
  using Tunable::Tunable;

  //===-- Tiles -----------------------------------------------------------===//

  /// Threads of an ordinary block. Eight warps hide latency, and still leave
  /// each thread all of its 255 registers.
  const int64_t BlockThreads =
      threshold("gpu.block-threads", 256, 64, 1024, PowerOfTwo);
  /// Iterations of a loop that is short enough to unroll, or to count in a
  /// footprint. It covers the usual filters and small matrices.
  const int64_t ShortLoop = threshold("gpu.short-loop", 32, 1, 64);
  /// Iterations assumed of a loop with no constant bound: enough to outweigh
  /// any short one.
  const int64_t UnknownTrips = threshold("gpu.unknown-trips", 256, 65, 1 << 20);
  /// Iterations that a thread may run together. 8×8 accumulators take a quarter
  /// of its registers.
  const int64_t MaxUnroll = threshold("gpu.max-unroll", 64, 1, 64);
  /// Cost of those iterations together. A larger body has instruction-level
  /// parallelism enough.
  const int64_t MaxUnrollCost = threshold("gpu.unroll-cost", 2048, 1, 1 << 16);
  /// Iterations that a stencil's thread runs along its outermost dimension.
  /// Four load six planes instead of twelve.
  const int64_t MarchSteps = threshold("gpu.march-steps", 4, 1, 16, PowerOfTwo);
  /// Iterations along a row that leave half of a warp idle.
  const int64_t ShortRow = threshold("gpu.short-row", 16, 1, 32);
  /// Iterations along each side of a product, below which a register tile has
  /// too little to reuse.
  const int64_t MinProductSide = threshold("gpu.product-side", 8, 2, 1024);
  /// Iterations along a side of a product that is too small to fill a block.
  const int64_t BatchedSide = threshold("gpu.batched-side", 32, 0, 32);
  /// Iterations along the last two dimensions of a wavefront's tile, so that a
  /// diagonal fills a warp. A band of only two has twice as many.
  const int64_t WavefrontTile = threshold("gpu.wavefront-tile", 32, 2, 128);
  /// Iterations along its other dimensions. Few, since the threads do not share
  /// those, and more tiles keep more blocks busy.
  const int64_t WavefrontSteps = threshold("gpu.wavefront-steps", 4, 1, 128);
  /// Cost of a wavefront's cell up to which two of them in one thread take less
  /// time than a barrier between two warps.
  const int64_t CheapCell = threshold("gpu.cheap-cell", 32, 0, 1024);
  /// Iterations along each side of a stencil's tile through several steps, if
  /// its arrays fit. In one dimension it has a quarter of their square.
  const int64_t TimeTile = threshold("gpu.time-tile", 64, 8, 128, PowerOfTwo);
  /// Steps of a stencil that such a tile runs. With 1 there are no such tiles.
  const int64_t TimeSteps = threshold("gpu.time-steps", 64, 1, 1024);
  /// Pivots of an elimination that are applied together. A row of their tile
  /// fills a warp, and two tiles of doubles take 16 KB of shared memory.
  const int64_t Pivots = threshold("gpu.pivots", 32, 2, 64, PowerOfTwo);

  //===-- Teams -----------------------------------------------------------===//

  /// Iterations of an inner loop that repay a team's shuffles and barriers.
  const int64_t MinTeamTrips = threshold("gpu.team-trips", 16, 2, 1024);
  /// Iterations of an inner loop that a team's thread runs together: a vector
  /// of floats.
  const int64_t TeamUnroll = threshold("gpu.team-unroll", 4, 1, 8, PowerOfTwo);
  /// Iterations of a row, for each thread, from which a whole block shares it
  /// rather than a warp. They repay the block's barriers.
  const int64_t BlockTeamTrips = threshold("gpu.block-team-trips", 8, 1, 1024);
  /// Outer iterations for each multiprocessor, below which one thread for each
  /// cannot hide the latency of memory.
  const int64_t FewIterations =
      threshold("gpu.few-iterations", 512, 0, 1 << 20);
  /// The same where a team has more to lose: a product's reuse of its operands,
  /// or a barrier in each step of a loop.
  const int64_t VeryFewIterations =
      threshold("gpu.very-few-iterations", 8, 0, 1 << 20);
  /// Blocks that share one very long reduction, and warps that share one loop
  /// whose bounds are data. A few such fill the machine.
  const int64_t Slices = threshold("gpu.slices", 64, 2, 1024);
  /// Elements of an average row whose bounds are data, from which a warp shares
  /// it. A lane would read a sector of floats on its own.
  const int64_t MinSharedRow = threshold("gpu.shared-row", 8, 0, 1 << 20);
  /// Cost of a kernel from which it gets a remark if it has few threads: about
  /// a millisecond of one thread.
  const int64_t NarrowCost = threshold("gpu.narrow-cost", 1 << 18, 1, 1 << 30);
  /// Cost of a parallel loop that one block finishes in the time of a launch.
  const int64_t LaunchCost = threshold("gpu.launch-cost", 1 << 15, 0, 1 << 28);

  //===-- Scans -----------------------------------------------------------===//

  /// Iterations of a scan from which two parallel passes beat one thread.
  const int64_t MinScanTrips = threshold("gpu.scan-trips", 512, 2, 1 << 20);
  /// Adjacent iterations that a thread runs between two scans across its block:
  /// a sector of 32-bit elements.
  const int64_t ScanChunk = threshold("gpu.scan-chunk", 8, 1, 64);

  //===-- Placement -------------------------------------------------------===//

  /// Uses of each element, by one thread for a register tile and by distinct
  /// threads for a shared one, that repay the copy.
  const int64_t MinReuse = threshold("gpu.min-reuse", 2, 1, 1024);
  /// Iterations in a strip of a long loop. The operands of a 128×128 product
  /// then fit in shared memory twice.
  const int64_t Strip = threshold("gpu.strip", 16, 4, 256, PowerOfTwo);
  /// The same for a product of bytes or halves on tensor cores: whole
  /// instructions, and whole sectors of each row.
  const int64_t MatrixStrip =
      threshold("gpu.matrix-strip", 32, 16, 256, PowerOfTwo);
  /// Reduced elements that each thread keeps in registers. Each one costs a
  /// reduction across the block.
  const int64_t MaxAccumulators = threshold("gpu.accumulators", 16, 1, 64);
  /// Bytes of a scratch array on a thread's stack, which the driver reserves
  /// for every thread that could be resident.
  const int64_t MaxStackBytes = threshold("gpu.stack-bytes", 2048, 1024, 16384);
  /// Bytes of global memory for all copies of a larger scratch array.
  const int64_t MaxScratchBytes =
      threshold("gpu.scratch-bytes", 1 << 30, 1, 1 << 30);
  /// Blocks for each multiprocessor that get such copies: about as many as can
  /// be resident.
  const int64_t ScratchBlocks = threshold("gpu.scratch-blocks", 4, 1, 32);
  /// Bytes of shared memory set aside for a buffer that is sized at launch. It
  /// leaves two thirds for tiles.
  const int64_t MaxDynamicBytes =
      threshold("gpu.dynamic-bytes", 16384, 16, 32768, PowerOfTwo);
  /// Bytes of a table in constant memory: the size of the cache in front of it.
  const int64_t MaxConstantBytes =
      threshold("gpu.constant-bytes", 2048, 0, 65536);
  /// Reads by each thread that repay filling that table, which takes about as
  /// long as a launch.
  const int64_t MinConstantReads =
      threshold("gpu.constant-reads", 4, 1, 1 << 20);

  //===-- Rewrites --------------------------------------------------------===//

  /// Nodes that a loop may become, so that an array can be in registers.
  const int64_t MaxUnrolledNodes =
      threshold("gpu.unrolled-nodes", 1024, 1, 4096);
  /// Nodes that a short loop may become in a full tile, where unrolling only
  /// saves its branches.
  const int64_t MaxShortLoopNodes =
      threshold("gpu.short-loop-nodes", 256, 0, 4096);
  /// Cost that unrolling may add to a kernel. LLVM's time grows faster than the
  /// code, and a product's largest register tile needs half of this.
  const int64_t MaxGrowth = threshold("gpu.unroll-growth", 12'000, 0, 100'000);
  /// Steps of a strip that are unrolled together, so that their loads are too.
  const int64_t StripUnroll = threshold("gpu.strip-unroll", 16, 1, 64);
  /// Cost of those steps together, which bounds the time to compile them.
  const int64_t MaxStripCost = threshold("gpu.strip-cost", 8192, 1, 1 << 16);
  /// 0 turns a rewrite off, to measure what it gains.
  const bool Pipelines = threshold("gpu.pipeline", 1, 0, 1);
  const bool Tensorizes = threshold("gpu.tensorize", 1, 0, 1);
  const bool Vectorizes = threshold("gpu.vectorize", 1, 0, 1);
};

} // namespace accel::gpu

#endif
