// Emits a region's entry code, which runs each time that the region is reached.
//
// It evaluates the parameters, the run-time tests and each array's footprint,
// puts them in an accel_request, and calls accel_region_enter. All of that
// arithmetic is checked: an overflow counts as a failed test, and the original
// code runs.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_HOST_ENTRY_H
#define ACCEL_CLANG_PLUGIN_EMIT_HOST_ENTRY_H

#include "emit/programs/Programs.h"
#include "emit/support/BodyBuilder.h"

#include "llvm/IR/Module.h"

namespace accel {

/// Adds a region's programs to \p M, and builds `int (void *frame, void
/// **state)`, which replaces the marker call; see Marker.h. \p IsPaced says
/// that a host loop may reach the region very often with little work; see
/// emitPace.
llvm::Function *emitEntry(llvm::Module &M, const Region &Input,
                          const CompiledRegion &Compiled,
                          const Surroundings &Site, bool IsPaced);

/// Emits an early return for the runs that the runtime has asked to skip.
/// Returns the accel_pace that counts them.
llvm::Constant *emitPace(BodyBuilder &B);

/// One run of a loop that the runtime inspects.
struct SurveyedRun {
  /// The values of the region's parameters.
  std::vector<llvm::Value *> Parameters;
  struct Array {
    std::string Name;
    ScalarType Type;
    llvm::Value *Base;
  };
  /// The arrays that follow the region's own in the request.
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
