// Runs a region's CPU program, in the host's own memory.

#ifndef ACCEL_RUNTIME_DISPATCH_CPURUN_H
#define ACCEL_RUNTIME_DISPATCH_CPURUN_H

#include "coherence/Mirrors.h"

namespace accel::runtime {

/// Returns false, with nothing written, if there is no memory for the program's
/// buffers. Throws WrongGuess.
///
/// CPU kernels touch only the bytes that the original code does, so the boxes
/// need not be readable. Mirrored is null unless some arrays are in CUDA's
/// memory.
bool runOnCpu(const accel_request &Request, const accel_program &Program,
              const MirroredArrays *Mirrored);

} // namespace accel::runtime

#endif
