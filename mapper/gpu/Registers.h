// Register pressure: what an iteration keeps in registers, and so how many
// iterations a thread can run together. Choice asks in order to size a tile,
// and placement asks again in order to fill it.

#ifndef ACCEL_MAPPER_GPU_REGISTERS_H
#define ACCEL_MAPPER_GPU_REGISTERS_H

#include "analysis/RegisterPromotion.h"
#include "gpu/Facts.h"

namespace accel::gpu {

/// The 32-bit registers that the values of a thread's iterations may fill, in a
/// block of \p Threads.
int64_t registerBudget(const Target &Machine, int64_t Threads);

/// The smallest storage for each local of \p Tree that \p Placed lacks, when
/// one thread runs the tree. The buffers have no names yet.
StorageMap sizeLocals(const Scope &Here, const Nest &Tree,
                      const StorageMap &Placed);

/// Whether the site reaches \p Array through a view, which fixes its layout.
bool isViewed(const KernelFacts &Facts, unsigned Array);

/// The registers for one copy of \p Locals, unless they cannot be in registers.
std::optional<int64_t> registersFor(const KernelFacts &Facts,
                                    const StorageMap &Locals);

/// Those of \p Groups that are worth promoting to registers while \p Iteration
/// runs \p Body, most reused first, as far as \p Registers go.
std::vector<RegisterTile> selectRegisterTiles(
    const KernelFacts &Facts, const std::vector<ReferenceGroup> &Groups,
    const Scope &Iteration, const Nest &Body, int64_t Registers);

/// An element that is in a register only while one loop runs.
struct LoopRegister {
  const Dimension *Loop;
  RegisterTile Tile;
};

/// The elements that a loop of \p Body keeps updating through some of \p Among,
/// and that nothing else in that loop can reach. \p Among holds whole groups,
/// and each band of \p Body has one loop.
///
///   for (k < i) b[i] += a[k] * b[k];
///
/// Here b[i] and b[k] are one group, since they meet for different i. But they
/// do not meet in one run of the loop, so b[i] can be promoted around that.
std::vector<LoopRegister> selectLoopRegisters(const KernelFacts &Facts,
                                              AccessList Among,
                                              const Scope &Iteration,
                                              const Nest &Body);

/// The registers that an iteration of the site's band would fill with its
/// locals and register tiles, unless its locals cannot be in registers.
std::optional<int64_t> registersPerIteration(const KernelFacts &Facts);

/// The most iterations of \p Body that a thread should run together, if each
/// needs \p Registers.
int64_t maxUnroll(const KernelFacts &Facts, const Nest &Body,
                  std::optional<int64_t> Registers);

/// Whether each thread can keep all that \p Tree, a Reduction, updates in
/// \p Array from \p Here in a few registers.
bool fitsAccumulators(const Tuning &Tune, const Scope &Here, const Nest &Tree,
                      unsigned Array);

} // namespace accel::gpu

#endif
