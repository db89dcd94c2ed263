// Compiles one region: chooses its targets, runs the mapper for them, and runs
// a back end for each of the resulting programs.
//
// It calls the mapper again in two cases: for old GPUs, if the plan uses `mma`,
// and with fewer registers, if ptxas reports spills.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_PROGRAMS_PROGRAMS_H
#define ACCEL_CLANG_PLUGIN_EMIT_PROGRAMS_PROGRAMS_H

#include "Options.h"
#include "accel/mapper/Plan.h"
#include "emit/translate/Backends.h"

#include "llvm/Support/ThreadPool.h"

#include <deque>
#include <memory>
#include <string>
#include <vector>

namespace accel {

struct CompiledRegion {
  /// The plan that the entry code follows.
  Plan Mapped;
  /// What the programs' plans point to.
  std::deque<plan::Program> Plans;
  /// The programs that compiled: those for GPUs first, and within a kind the
  /// best first.
  std::vector<CompiledProgram> Programs;
  /// Why there is no program at all, or none of a kind that was asked for.
  std::string Refusal, GpuRefusal, CpuRefusal;
  /// Whether the refusal is a remark instead of a warning, because kernels run
  /// inside or beside this region and it was never likely to become one.
  bool IsExpected = false;
  /// The internal errors that are not among the remarks of Mapped.
  std::vector<std::string> Bugs;
  /// A set of accel_region_flags.
  int64_t Flags = 0;
};

/// Where a region's code will live.
struct Surroundings {
  /// The function that the marker call is in.
  const llvm::Function &Parent;
  /// The functions that the marker call lists.
  llvm::ArrayRef<llvm::Function *> Functions;
  /// A readable identifier for the region, such as `gemm_12`.
  std::string Name;
  /// Makes that name unique, even when modules are merged for LTO.
  std::string UniqueSuffix;
  /// The threads that all the module's regions share.
  llvm::ThreadPoolInterface &Threads;
  /// Whether it is one of OpenMP's loops for the host, whose own version runs
  /// on threads if kernels do not.
  bool IsHostLoop = false;
  /// Whether it runs only after a higher rung has failed its tests.
  bool IsStandby = false;
};

/// Compiles a region in the background. Whatever cannot be compiled gives a
/// refusal.
class Compilation {
public:
  /// Completes \p Input with facts from its statements' IR. isl is not
  /// thread-safe, so until `finish` nothing else may use the context of \p
  /// Input.
  Compilation(Region &Input, const Options &Chosen, const Surroundings &Site);
  ~Compilation();

  CompiledRegion finish();

private:
  class Job;
  std::unique_ptr<Job> Pending;
};

} // namespace accel

#endif
