// Hoists the runtime's calls out of loops that cannot run a region.
//
// An affine access becomes one call in the preheader that covers all its
// iterations. Whatever calls remain are avoided by versioning the loop. Both
// are legal because only a region can make the host's copy stale, so nothing
// changes between the preheader and the access.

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

/// The loads and stores that an innermost loop makes in every iteration at
/// affine addresses. The values are computed in its preheader.
struct LoopSummary {
  /// The reads come first.
  llvm::SmallVector<Sweep> Sweeps;
  llvm::SmallPtrSet<llvm::Instruction *, 8> Covered;
};

/// \p L must be in simplified form.
LoopSummary summarize(llvm::Loop &L, llvm::ScalarEvolution &Evolution,
                      const llvm::DominatorTree &Dominators, Mappable &Objects);

/// Versions \p L: unless the condition that \p Test emits is true, a copy
/// without the instructions in \p Omitted runs instead. \p L must be in LCSSA
/// form.
void version(llvm::Loop &L, llvm::LoopInfo &Loops,
             llvm::DominatorTree &Dominators,
             llvm::ArrayRef<llvm::Instruction *> Omitted,
             llvm::function_ref<llvm::Value *(llvm::IRBuilder<> &)> Test);

} // namespace accel::coherence

#endif
