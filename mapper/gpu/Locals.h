// Storage for the scalars and scratch arrays that live inside one kernel.

#ifndef ACCEL_MAPPER_GPU_LOCALS_H
#define ACCEL_MAPPER_GPU_LOCALS_H

#include "gpu/Draft.h"

namespace accel::gpu {

/// The smallest storage for each local of \p Tree that \p Placed lacks, when
/// one thread runs the tree. The buffers are not declared yet.
StorageMap sizeLocals(const Scope &Here, const Nest &Tree,
                      const StorageMap &Placed);

/// The 32-bit registers that one copy of \p Locals takes, or nothing if they
/// cannot be in registers.
std::optional<int64_t> registersFor(const Draft &Kernel,
                                    const StorageMap &Locals);

/// Gives each thread its own \p Locals, with a copy for each of its \p Points.
void placeLocals(Draft &Kernel, const StorageMap &Locals, int64_t Points);

/// Places a local that the threads of a team share. A block has \p Teams teams,
/// of which this thread's is \p Team.
void placeTeamLocal(Draft &Kernel, unsigned Array, Storage Copy,
                    const Expr &Team, int64_t Teams);

} // namespace accel::gpu

#endif
