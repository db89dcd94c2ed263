// The analysis managers that LLVM's pass manager needs.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_ANALYSES_H
#define ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_ANALYSES_H

#include "llvm/Passes/PassBuilder.h"

namespace accel {

/// A pass builder, with its analyses registered.
struct Analyses {
  /// \p Machine may be null.
  explicit Analyses(llvm::TargetMachine *Machine) : Builder(Machine) {
    Builder.registerModuleAnalyses(Modules);
    Builder.registerCGSCCAnalyses(Components);
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerLoopAnalyses(Loops);
    Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  }

  llvm::PassBuilder Builder;
  llvm::LoopAnalysisManager Loops;
  llvm::FunctionAnalysisManager Functions;
  llvm::CGSCCAnalysisManager Components;
  llvm::ModuleAnalysisManager Modules;
};

} // namespace accel

#endif
