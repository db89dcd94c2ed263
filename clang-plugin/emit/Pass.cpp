// The LLVM pass that turns marker calls into kernels and entry code.

#include "emit/Pass.h"
#include "Marker.h"
#include "emit/Ladder.h"
#include "emit/Routines.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace accel {

namespace {
struct EmitPass : PassInfoMixin<EmitPass> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    const bool HasRoutines = lowerRoutines(M);
    if (!M.getFunction(marker::RegionFunction) &&
        !M.getFunction(marker::HasKernelsFunction))
      return HasRoutines ? PreservedAnalyses::none() : PreservedAnalyses::all();
    emitRegions(M);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};
} // namespace

void registerEmitPass(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(EmitPass());
      });
}

} // namespace accel
