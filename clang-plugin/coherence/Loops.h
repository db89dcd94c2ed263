// Takes the runtime's calls out of loops that cannot run a region.

#ifndef ACCEL_CLANG_PLUGIN_COHERENCE_LOOPS_H
#define ACCEL_CLANG_PLUGIN_COHERENCE_LOOPS_H

#include "coherence/Effects.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"

namespace accel::coherence {

/// \p Count runs of \p Bytes, \p Stride apart.
struct Sweep {
  accel_host_action Action;
  llvm::Value *Start, *Bytes, *Count, *Stride;
};

/// The loads and stores that each iteration of an innermost loop makes at
/// evenly spaced addresses, as values of its preheader.
struct LoopSummary {
  /// The reads come first.
  llvm::SmallVector<Sweep> Sweeps;
  llvm::SmallPtrSet<llvm::Instruction *, 8> Covered;
};

/// \p L must be in simplified form.
LoopSummary summarize(llvm::Loop &L, llvm::ScalarEvolution &Evolution,
                      const llvm::DominatorTree &Dominators, Mappable &Objects);

/// Runs a copy of \p L without the instructions in \p Omitted, unless the
/// condition that \p Test emits is true. \p L must be in LCSSA form.
void version(llvm::Loop &L, llvm::LoopInfo &Loops,
             llvm::DominatorTree &Dominators,
             llvm::ArrayRef<llvm::Instruction *> Omitted,
             llvm::function_ref<llvm::Value *(llvm::IRBuilder<> &)> Test);

} // namespace accel::coherence

#endif
