// Connects a region to OpenMP's version of its loop.

#include "emit/Fallback.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace accel {

Fallback::Fallback(const MarkedRegion &Marked)
    : State(Marked.Marker->getArgOperand(marker::State)),
      Declined(Marked.Marker->getArgOperand(marker::Declined)),
      Note(Marked.Note), IsHostLoop(Marked.isHostLoop()) {}

/// Where \p Serial goes on when its condition is false, or null.
static BasicBlock *exitOf(const Loop &Serial, const BasicBlock &Body,
                          const DominatorTree &Dominators) {
  SmallVector<Loop::Edge> Exits;
  Serial.getExitEdges(Exits);
  for (auto [From, To] : Exits)
    if (!Dominators.dominates(&Body, From) && !To->isEHPad() &&
        !isa<PHINode>(To->front()) && !isa<UnreachableInst>(To->back()))
      return To;
  return nullptr;
}

/// Keeps LLVM from unrolling or vectorising a deep nest. It runs only if it has
/// little work, and then its loops are too short for either.
static void keepCompact(Loop &Serial) {
  constexpr unsigned Deep = 3;
  const auto Nest = Serial.getLoopsInPreorder();
  if (none_of(Nest, [&](const Loop *Inner) {
        return Inner->getLoopDepth() + 1 >= Serial.getLoopDepth() + Deep;
      }))
    return;
  for (Loop *Inner : Nest)
    addStringMetadataToLoop(Inner, "llvm.loop.disable_nonforced", 1);
}

void Fallback::connect(bool HasKernels, Value *Started) const {
  for (User *Question : make_early_inc_range(State->users()))
    if (auto *Call = dyn_cast<CallInst>(Question);
        Call &&
        Call->getCalledOperand()->getName() == marker::HasKernelsFunction) {
      Call->replaceAllUsesWith(ConstantInt::get(Call->getType(), HasKernels));
      Call->eraseFromParent();
    }
  if (!Note)
    return;
  const DominatorTree Dominators(*Note->getFunction());
  const LoopInfo Loops(Dominators);
  Loop *Serial = Loops.getLoopFor(Note->getParent());
  // A loop that never repeats is none to LLVM, and is left to run.
  if (!Serial || !Serial->getLoopPreheader() ||
      any_of(State->users(), [&](User *Other) {
        return Serial->contains(cast<Instruction>(Other));
      }))
    return;
  BasicBlock *Exit = exitOf(*Serial, *Note->getParent(), Dominators);
  if (!Exit)
    return;
  if (IsHostLoop)
    keepCompact(*Serial);
  Instruction *Start = Serial->getLoopPreheader()->getTerminator();
  IRBuilder<> B(Start);
  Value *Declines = B.CreateIsNotNull(
      B.CreateCall(Note->getModule()->getOrInsertFunction(
                       "accel_region_declines", B.getInt32Ty(), B.getPtrTy()),
                   State));
  if (Started)
    Declines = B.CreateAnd(Declines, B.CreateNot(Started));
  B.CreateStore(B.CreateZExt(Declines, B.getInt32Ty()), Declined);
  B.CreateCondBr(Declines, Exit, Serial->getHeader());
  Start->eraseFromParent();
}

} // namespace accel
