// The code that runs each time a region is reached.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_HOST_ENTRY_H
#define ACCEL_CLANG_PLUGIN_EMIT_HOST_ENTRY_H

#include "emit/programs/Programs.h"

#include "emit/support/BodyBuilder.h"
#include "llvm/IR/Module.h"

namespace accel {

/// Adds a region's programs to \p M, and builds `int (void *frame, void
/// **state)`, which does what Marker.h says of the marker call. \p IsPaced says
/// that host code may reach the region far more often than it has work for it.
llvm::Function *emitEntry(llvm::Module &M, const Region &Input,
                          const CompiledRegion &Compiled,
                          const Surroundings &Site, bool IsPaced);

/// Has the function return while its accel_pace, which is the result, says so.
llvm::Constant *emitPace(BodyBuilder &B);

/// One run of a loop that the runtime inspects.
struct SurveyedRun {
  /// One for each of the region's.
  std::vector<llvm::Value *> Parameters;
  struct Array {
    std::string Name;
    ScalarType Type;
    llvm::Value *Base;
  };
  /// Those that follow the region's own.
  std::vector<Array> Arrays;
  llvm::Value *Inspection;
  llvm::Value *IfClauseFalse;
  /// Whether a hoisted load could not be made.
  llvm::Value *Unreadable;
};

struct Entered {
  llvm::Value *Request;
  /// Whether kernels have run.
  llvm::Value *Ran;
};

/// Adds the programs, and emits the call of accel_region_enter. \p Pace may be
/// null.
Entered emitSurveyedRun(BodyBuilder &B, const Region &Input,
                        const CompiledRegion &Compiled, const SurveyedRun &Run,
                        llvm::Value *State, llvm::Constant *Pace);

} // namespace accel

#endif
