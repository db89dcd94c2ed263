// What running LLVM's passes takes.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_ANALYSES_H
#define ACCEL_CLANG_PLUGIN_EMIT_ANALYSES_H

#include "emit/Math.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Passes/PassBuilder.h"

namespace accel {

/// A pass builder, with its analyses registered.
struct Analyses {
  /// \p Machine may be null.
  Analyses(const llvm::Triple &Target, llvm::TargetMachine *Machine)
      : Builder(Machine) {
    llvm::TargetLibraryInfoImpl Library(
        Target, hasLibmvec(Target) ? llvm::VectorLibrary::LIBMVEC
                                   : llvm::VectorLibrary::NoLibrary);
    Functions.registerPass(
        [&] { return llvm::TargetLibraryAnalysis(Library); });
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
