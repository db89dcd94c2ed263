// A block's copies between global memory and its shared tiles.

#ifndef ACCEL_MAPPER_GPU_COPIES_H
#define ACCEL_MAPPER_GPU_COPIES_H

#include "gpu/Shared.h"

namespace accel::gpu {

/// The block's copies for the instances of \p Here, without barriers. Those
/// that come in are asynchronous, if the target allows.
plan::Block copyIn(const Draft &Kernel, const Scope &Here,
                   const std::vector<SharedTile> &Tiles);
plan::Block copyOut(const Draft &Kernel, const Scope &Here,
                    const std::vector<SharedTile> &Tiles);

/// Runs \p Work between the copies of \p Tiles. With \p Again, it ends so that
/// the next copy-in, or a thread's own access, may follow.
plan::Block aroundCopies(const Draft &Kernel, const Scope &Here,
                         const std::vector<SharedTile> &Tiles, plan::Block Work,
                         bool Again);

} // namespace accel::gpu

#endif
