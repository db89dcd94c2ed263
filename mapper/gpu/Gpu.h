// Kernels for a GPU.

#ifndef ACCEL_MAPPER_GPU_GPU_H
#define ACCEL_MAPPER_GPU_GPU_H

#include "host/Kernels.h"

namespace accel::gpu {

/// Adds the kernels for \p Site, and returns the host code that runs them.
plan::Block mapKernel(const KernelSite &Site);

} // namespace accel::gpu

#endif
