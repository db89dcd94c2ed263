// Which programs a region gets: one for each kind of GPU and level of CPU.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_PROGRAMS_VARIANTS_H
#define ACCEL_CLANG_PLUGIN_EMIT_PROGRAMS_VARIANTS_H

#include "emit/programs/Programs.h"

#include <optional>

namespace accel {

/// The programs that are wanted, still without their plans.
struct Variants {
  Variants(const Region &Input, const Options &Chosen,
           const Surroundings &Site);

  /// One program for each target that the mapper is asked about, GPUs first.
  std::vector<CompiledProgram> Listed;
  std::vector<Target> Targets;
  /// It takes the first plan.
  std::optional<CompiledProgram> Emu;
};

Target targetNamed(const std::string &Name, const Options &Chosen);

/// The programs that the default CUDA program stands for, the best first.
/// \p Remap gives the plan for another GPU, or null.
std::vector<CompiledProgram> serveAllGpus(
    const CompiledProgram &Default, const Region &Input,
    llvm::function_ref<const plan::Program *(const std::string &Gpu)> Remap);

/// The program for old GPUs that has been compiled along with \p Program.
CompiledProgram twinOf(const CompiledProgram &Program);

} // namespace accel

#endif
