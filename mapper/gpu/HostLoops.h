// Keeps a sequential loop inside one launch, where one block holds the problem.

#ifndef ACCEL_MAPPER_GPU_HOSTLOOPS_H
#define ACCEL_MAPPER_GPU_HOSTLOOPS_H

#include "host/Kernels.h"

namespace accel::gpu {

/// A LoopMapper: runs \p Site on one block if its parallel loops are short, and
/// otherwise as \p OnHost does, with launches in each iteration.
plan::Block mapHostLoop(const KernelSite &Site,
                        const std::function<plan::Block()> &OnHost);

} // namespace accel::gpu

#endif
