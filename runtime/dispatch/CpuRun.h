// Runs a region's CPU program, in the host's own memory.

#ifndef ACCEL_RUNTIME_DISPATCH_CPURUN_H
#define ACCEL_RUNTIME_DISPATCH_CPURUN_H

#include "coherence/Mirrors.h"

namespace accel::runtime {

/// Its kernels touch only what the original code does, so boxes need not be
/// readable. Returns false, with nothing written, if there is no memory for its
/// buffers. Mirrored is null unless some arrays are in CUDA's memory. Throws
/// WrongGuess.
bool runOnCpu(const accel_request &Request, const accel_program &Program,
              const MirroredArrays *Mirrored);

} // namespace accel::runtime

#endif
