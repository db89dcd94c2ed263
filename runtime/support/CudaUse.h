// Whether this process has started CUDA, which affects its exit and its forks.

#ifndef ACCEL_RUNTIME_SUPPORT_CUDAUSE_H
#define ACCEL_RUNTIME_SUPPORT_CUDAUSE_H

#include <atomic>

namespace accel::runtime {

/// Only device/Startup.cpp sets these.
inline std::atomic<bool> CudaTried = false, CudaAbandoned = false;

/// Whether the runtime has asked the driver to start, in this process.
inline bool hasStartedCuda() { return CudaTried && !CudaAbandoned; }

/// Whether this is the child of a process that had started CUDA.
inline bool isCudaAbandoned() { return CudaAbandoned; }

} // namespace accel::runtime

#endif
