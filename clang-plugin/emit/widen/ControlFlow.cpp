// Puts control flow in the form that the Schedule needs.

#include "emit/support/Frame.h"
#include "emit/widen/Steps.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace accel::widen {

static bool isSupported(const Instruction &I) {
  if (auto *Alloca = dyn_cast<AllocaInst>(&I))
    return Alloca->isStaticAlloca();
  return !I.isTerminator() || isa<BranchInst, ReturnInst, UnreachableInst>(I);
}

bool canWiden(Function &F, unsigned Width) {
  // Each lane has its own copy of the frame.
  constexpr uint64_t MostStackBytes = 1 << 20;
  if (frameBytes(F) * Width > MostStackBytes)
    return false;
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  ReversePostOrderTraversal<const Function *> Blocks(&F);
  // Masks are read as integers with lane 0 in the lowest bit, which needs a
  // little-endian target.
  return F.getDataLayout().isLittleEndian() &&
         all_of(instructions(F), isSupported) &&
         !containsIrreducibleCFG<const BasicBlock *>(Blocks, Loops) &&
         none_of(Loops.getLoopsInPreorder(),
                 [](const Loop *L) { return L->hasNoExitBlocks(); });
}

/// Sends all paths to one return, where the lanes reconverge.
static void unifyExits(Function &F) {
  BasicBlock *Exit = BasicBlock::Create(F.getContext(), "exit", &F);
  for (BasicBlock &Block : F)
    if (&Block != Exit && succ_empty(&Block))
      ReplaceInstWithInst(Block.getTerminator(), BranchInst::Create(Exit));
  IRBuilder<>(Exit).CreateRetVoid();
}

/// Gives L a latch that does nothing but repeat the loop.
static void separateLatch(Loop &L, DominatorTree &Dominators, LoopInfo &Loops) {
  Instruction *Branch = L.getLoopLatch()->getTerminator();
  MDNode *Id = L.getLoopID();
  Branch->setMetadata(LLVMContext::MD_loop, nullptr);
  SplitEdge(Branch->getParent(), L.getHeader(), &Dominators, &Loops);
  L.setLoopID(Id);
}

void prepareControlFlow(Function &F) {
  for (BasicBlock &Block : F)
    ConstantFoldTerminator(&Block);
  EliminateUnreachableBlocks(F);
  unifyExits(F);
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (Loop *L : to_vector(Loops))
    simplifyLoop(L, &Dominators, &Loops, nullptr, nullptr, nullptr, false);
  for (Loop *L : Loops.getLoopsInPreorder())
    separateLatch(*L, Dominators, Loops);
  for (Loop *L : Loops)
    formLCSSARecursively(*L, Dominators, &Loops, nullptr);
}

} // namespace accel::widen
