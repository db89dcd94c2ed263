// Gives a loop that kernels may have begun a copy in which to resume.
//
//   t = 1;                        t = 1;
//   enter(&t);              =>    if (enter(&u)) for (t = u; t < n; t++) ...
//   for (; t < n; t++) ...        else for (; t < n; t++) ...
//
// On the left LLVM no longer knows where the loop starts. So its subscripts
// might wrap, and it may stay scalar. The entry function changes no variable
// unless it returns true, so on the right the second loop is the source's own.

#include "reader/Resumption.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace accel::reader {

/// Whether all that \p Blocks leave behind is in memory, as it mostly is before
/// the optimiser has run.
static bool isSelfContained(Loop &Blocks) {
  SmallVector<BasicBlock *> Around = {Blocks.getHeader()};
  Blocks.getExitBlocks(Around);
  return Blocks.isSafeToClone() && findDefsUsedOutsideOfLoop(&Blocks).empty() &&
         none_of(Around, [](BasicBlock *Block) {
           return isa<PHINode>(Block->front());
         });
}

void resumeInCopy(CallInst &Started) {
  BasicBlock *Before = Started.getParent();
  BasicBlock *Header = Before->getSingleSuccessor();
  Function &F = *Before->getParent();
  if (!Header || F.hasOptNone() || F.hasOptSize())
    return;
  const LoopInfo Loops((DominatorTree(F)));
  Loop *Blocks = Loops.getLoopFor(Header);
  if (!Blocks || Blocks->getHeader() != Header || !isSelfContained(*Blocks))
    return;

  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Copied;
  for (BasicBlock *Block : Blocks->blocks()) {
    Copied.push_back(CloneBasicBlock(Block, Copies, ".resumed", &F));
    Copies[Block] = Copied.back();
    // A loop pragma that cannot be obeyed is to warn only once.
    Copied.back()->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
  }
  remapInstructionsInBlocks(Copied, Copies);

  // What follows the call stores the variables that kernels have advanced.
  BasicBlock *Resume = Before->splitBasicBlock(Started.getNextNode(), "resume");
  Resume->getTerminator()->setSuccessor(0, cast<BasicBlock>(Copies[Header]));
  Before->getTerminator()->eraseFromParent();
  BranchInst::Create(Resume, Header, &Started, Before);
}

} // namespace accel::reader
