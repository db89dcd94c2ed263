// Runs a grid of blocks on the CPU, for CPU and emu kernels alike.

#ifndef ACCEL_RUNTIME_BLOCKS_H
#define ACCEL_RUNTIME_BLOCKS_H

#include "Device.h"

namespace accel::runtime {

/// The grid must not be empty.
void runBlocks(const accel_program &Program, const Launch &What);

/// For the child of a fork: frees what its parent's other threads had for their
/// blocks.
void freeOtherThreadsMemory();

} // namespace accel::runtime

#endif
