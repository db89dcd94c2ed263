// Runs a grid of blocks on the CPU, for CPU and emu kernels alike.

#ifndef ACCEL_RUNTIME_CPU_BLOCKS_H
#define ACCEL_RUNTIME_CPU_BLOCKS_H

#include "accel/abi.h"

#include <cstddef>
#include <cstdint>
#include <span>

namespace accel::runtime {

class Team;

struct Launch {
  int64_t Kernel = 0;
  const int64_t *Grid = nullptr;
  int64_t SharedBytes = 0;
  void *const *Arguments = nullptr;
  int64_t Work = 0;
  /// For blocks that run on the CPU.
  Team *Workers = nullptr;
  accel_streaming Streaming = ACCEL_STREAMING_NONE;
};

/// This thread's memory for a block, which it keeps from launch to launch.
std::span<std::byte> threadScratch(size_t Bytes);

/// The grid must not be empty.
void runBlocks(const accel_program &Program, const Launch &What);

/// For the child of a fork: frees what its parent's other threads had for their
/// blocks.
void freeOtherThreadsMemory();

} // namespace accel::runtime

#endif
