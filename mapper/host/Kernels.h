// Which parts of a schedule become kernels, and the host code around them.
//
//   sequential t            for (t)
//     parallel i: S1    =>    launch kernel0
//     parallel i: S2          launch kernel1
//
// Sequences and sequential loops stay on the host if there is enough parallel
// work inside. A launch ends before the next one starts, which keeps every
// dependence that they carry. Each target maps what is left.

#ifndef ACCEL_MAPPER_HOST_KERNELS_H
#define ACCEL_MAPPER_HOST_KERNELS_H

#include "analysis/Storage.h"

namespace accel {

/// All that mapping a region for one target gives.
struct MappedProgram {
  plan::Program Program;
  std::vector<plan::Remark> Remarks;
  /// The configurations that were ranked, as text.
  std::string Candidates;
};

/// A part of the schedule that is to run as a kernel, or as a few. Tree is a
/// Parallel, Reduction or Tiled band, or has no parallelism worth a launch.
struct KernelSite {
  /// The host's loop counters are parameters of this scope.
  Scope Here;
  const Nest &Tree;
  /// The arrays in global memory. Any other is a local that only Tree uses,
  /// and that the kernel must find a place for.
  StorageMap Global;
  MappedProgram &Output;

  const Target &machine() const { return Output.Program.Machine; }

  /// Adds to Global the locals that span \p Part, and returns their allocation.
  plan::Block allocateLocals(const Nest &Part);

  /// Names \p Built, chooses its arguments, adds it to the program, and returns
  /// its index. Its Where is set, unless it has one.
  unsigned addKernel(plan::Kernel Built) const;

  /// Adds a warning at the region, unless it has the same one.
  void warn(const std::string &Text) const;

  /// Host code that runs one of \p Candidates, which are ways to run this site.
  /// The last must be legal for every problem.
  plan::Block chooseAtRunTime(std::vector<plan::Candidate> Candidates) const;
};

/// A target's two ways to turn a site into host code.
struct TargetMapper {
  plan::Block (*MapKernel)(const KernelSite &Site);
  /// Is asked about each outermost sequential loop that has kernels in it.
  /// \p OnHost returns a plain host loop around those.
  plan::Block (*MapLoop)(const KernelSite &Site,
                         const std::function<plan::Block()> &OnHost);
};

MappedProgram buildProgram(const Region &Model, const Nest &Schedule,
                           const Target &Machine, TargetMapper Mapper);

/// Whether kernels get \p Array by value: a scalar that is only read.
bool isPassedByValue(const Region &Model, unsigned Array);

/// The variables and buffers that \p Built uses and does not define, and that
/// are not among \p Constants.
std::vector<plan::Argument>
chooseArguments(const Region &Model, const plan::Kernel &Built,
                const std::vector<plan::Buffer> &Constants);

} // namespace accel

#endif
