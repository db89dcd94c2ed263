// Which parts of a schedule become kernels, and the host code around them.

#ifndef ACCEL_MAPPER_HOST_KERNELS_H
#define ACCEL_MAPPER_HOST_KERNELS_H

#include "analysis/Storage.h"

namespace accel {

/// A part of the schedule that is to run as a kernel, or as a few. Tree is a
/// Parallel, Reduction or Tiled band, or has no parallelism worth a launch.
struct KernelSite {
  /// The host's loop counters are parameters of this scope.
  Scope Here;
  const Nest &Tree;
  /// The arrays in global memory. Any other is a local that only Tree uses,
  /// and that the kernel must find a place for.
  StorageMap Global;
  plan::Program &Output;
  std::vector<plan::Remark> &Remarks;

  /// Adds to Global the locals that span \p Part, and returns their allocation.
  plan::Block allocateLocals(const Nest &Part);

  /// Names \p Built, chooses its arguments, adds it to the program, and returns
  /// its index. Its Where is set, unless it has one.
  unsigned addKernel(plan::Kernel Built) const;
};

/// Returns the host code that runs a site.
using KernelMapper = std::function<plan::Block(const KernelSite &)>;

/// Returns the host code for a site whose band is Sequential and has kernels in
/// it. The function that it is given returns that of a plain host loop.
using LoopMapper = std::function<plan::Block(
    const KernelSite &, const std::function<plan::Block()> &)>;

/// \p MapLoop, if there is one, is asked about each outermost host loop.
plan::Program buildProgram(const Region &Model, const Nest &Schedule,
                           const Target &Machine, const KernelMapper &MapKernel,
                           const LoopMapper &MapLoop,
                           std::vector<plan::Remark> &Remarks);

/// Whether kernels get \p Array by value: a scalar that is only read.
bool isPassedByValue(const Region &Model, unsigned Array);

/// The variables and buffers that \p Built uses and does not define, and that
/// are not among \p Constants.
std::vector<plan::Argument>
chooseArguments(const Region &Model, const plan::Kernel &Built,
                const std::vector<plan::Buffer> &Constants);

} // namespace accel

#endif
