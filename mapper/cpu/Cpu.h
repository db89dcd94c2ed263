// Kernels for a CPU: worker tasks, cache tiles, register tiles and SIMD lanes.

#ifndef ACCEL_MAPPER_CPU_CPU_H
#define ACCEL_MAPPER_CPU_CPU_H

#include "host/Kernels.h"

namespace accel::cpu {

plan::Block mapKernel(const KernelSite &Site);

/// Runs a loop that is mostly serial as one kernel, and any other \p OnHost.
plan::Block mapLoop(const KernelSite &Site,
                    const std::function<plan::Block()> &OnHost);

/// The parts of mapKernel, by the kind of the site's band.
plan::Block mapSerial(const KernelSite &Site, bool MayBundle = true);
plan::Block mapReduction(const KernelSite &Site);
plan::Block mapWavefront(const KernelSite &Site);

class Draft;

/// Runs \p Host, which launches \p Kernel, unless the copies that its bundles
/// need turn out too large. A kernel without bundles then runs instead.
plan::Block limitCopies(const KernelSite &Site, const Draft &Kernel,
                        plan::Block Host);

} // namespace accel::cpu

#endif
