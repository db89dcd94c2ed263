// Which programs a region gets: mapping it for each target, and compiling them.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_PROGRAMS_PROGRAMS_H
#define ACCEL_CLANG_PLUGIN_EMIT_PROGRAMS_PROGRAMS_H

#include "Options.h"
#include "accel/mapper/Plan.h"
#include "emit/translate/Backends.h"

#include <deque>
#include <string>
#include <vector>

namespace accel {

struct CompiledRegion {
  /// The plan that the entry code follows.
  Plan Mapped;
  /// Programs of later runs of the mapper, with other targets.
  std::deque<plan::Program> Remapped;
  /// Those that compiled: GPUs' first, and of each kind the best first.
  std::vector<CompiledProgram> Programs;
  /// Why there are none, or none of a kind that was asked for.
  std::string Refusal, GpuRefusal, CpuRefusal;
  /// Whether the refusal is only to be remarked on, since kernels run inside or
  /// beside it and it was never likely to be one.
  bool IsExpected = false;
  /// The internal errors that are not among the remarks of Mapped.
  std::vector<std::string> Bugs;
  /// Of accel_region_flags.
  int64_t Flags = 0;
};

/// Where a region's code will live.
struct Surroundings {
  /// The function that the marker call is in.
  const llvm::Function &Parent;
  /// Those that the call lists.
  llvm::ArrayRef<llvm::Function *> Functions;
  /// An identifier that tells people which region this is.
  std::string Name;
  /// Makes that name unique, even when modules are merged for LTO.
  std::string UniqueSuffix;
};

/// Adds to \p Input what its statements' IR shows. Never throws: whatever
/// cannot be compiled gives a refusal.
CompiledRegion compileRegion(Region &Input, const Options &Chosen,
                             const Surroundings &Site);

} // namespace accel

#endif
