// Slices an iteration, and extracts the slice as a function.

#include "reader/Slice.h"

#include "emit/support/MathCalls.h"
#include "reader/Calls.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/IteratedDominanceFrontier.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace accel::reader {

void Slice::addControl(const BasicBlock &Block) {
  if (!Visited.insert(&Block).second)
    return;
  SmallPtrSet<BasicBlock *, 1> One = {const_cast<BasicBlock *>(&Block)};
  SmallVector<BasicBlock *> Deciding;
  ReverseIDFCalculator Frontier(PostDominators);
  Frontier.setDefiningBlocks(One);
  Frontier.calculate(Deciding);
  for (BasicBlock *Decider : Deciding)
    Live.insert(Decider->getTerminator());
}

/// Adds whatever changes or frees the private objects at \p Pointer.
void Slice::addWriters(const Value *Pointer) {
  for (const Value *Object : Targets(Pointer).Private) {
    if (!Visited.insert(Object).second)
      continue;
    for (Instruction &I : llvm::instructions(Body))
      if (I.mayWriteToMemory() && !I.isLifetimeStartOrEnd() &&
          !isPlaceholder(&I, Placeholder::Finish) &&
          any_of(I.operands(), [&](const Use &Operand) {
            return Operand->getType()->isPointerTy() &&
                   (pointersOf(I).empty() || isWrite(Operand)) &&
                   is_contained(Targets(Operand).Private, Object);
          }))
        Live.insert(&I);
  }
}

Slice::Slice(Function &Body, ArrayRef<Value *> Roots, const BasicBlock *Reached)
    : Body(Body), PostDominators(Body), Live(Roots.begin(), Roots.end()) {
  if (Reached)
    addControl(*Reached);
  for (size_t Next = 0; Next < Live.size(); ++Next) {
    auto *I = dyn_cast<Instruction>(Live[Next]);
    if (!I)
      continue;
    addControl(*I->getParent());
    for (Use &Operand : I->operands()) {
      if (isa<Instruction, Argument>(Operand))
        Live.insert(Operand);
      if (Operand->getType()->isPointerTy() && I->mayReadFromMemory())
        addWriters(Operand);
    }
    if (isAllocation(I))
      addWriters(I);
    if (auto *Merge = dyn_cast<PHINode>(I))
      for (BasicBlock *From : Merge->blocks())
        Live.insert(From->getTerminator());
    if (auto *Slot = dyn_cast<AllocaInst>(I); Slot && !Slot->isStaticAlloca())
      for (Instruction &Other : llvm::instructions(Body))
        if (auto *Call = dyn_cast<IntrinsicInst>(&Other);
            Call && Call->getIntrinsicID() == Intrinsic::stackrestore)
          Live.insert(Call);
  }
}

static bool isCommonPath(const BasicBlock *Block) {
  return none_of(*Block, [](const Instruction &I) {
    return isPlaceholder(&I, Placeholder::Leave);
  });
}

bool Slice::isMisledBy(const Instruction &Load) const {
  SetVector<const User *> Wrong(Load.user_begin(), Load.user_end());
  for (size_t Next = 0; Next < Wrong.size(); ++Next) {
    const auto *I = cast<Instruction>(Wrong[Next]);
    if (!contains(I) || isPlaceholder(I, Placeholder::Record) ||
        isPlaceholder(I, Placeholder::Leave))
      continue;
    if (I->mayReadOrWriteMemory() || I->isIntDivRem())
      return true;
    Wrong.insert_range(I->users());
    // If a rare path is missed, the slice goes on as any iteration does. The
    // runtime catches a fault there.
    if (!I->isTerminator() || count_if(successors(I), isCommonPath) < 2)
      continue;
    // A branch decides all that comes before its paths meet again.
    const BasicBlock *Meeting =
        PostDominators[I->getParent()]->getIDom()->getBlock();
    df_iterator_default_set<const BasicBlock *> Seen;
    if (Meeting) {
      Seen.insert(Meeting);
      Wrong.insert_range(make_pointer_range(Meeting->phis()));
    }
    for (const BasicBlock *Side : successors(I))
      for (const BasicBlock *Block : depth_first_ext(Side, Seen)) {
        if (Block == I->getParent())
          return true;
        Wrong.insert_range(make_pointer_range(*Block));
      }
  }
  return false;
}

bool Slice::makeRepeatable() {
  for (Instruction *I : instructions())
    if (isa<FPMathOperator>(I))
      I->copyFastMathFlags(FastMathFlags());
  return none_of(instructions(),
                 [](const Instruction *I) { return mayDifferFromLibm(*I); });
}

void inlineAndErase(BodyBuilder &B, Function &Callee,
                    function_ref<Value *(Argument &)> Actual) {
  CallInst *Call = B.CreateCall(
      &Callee,
      map_to_vector(Callee.args(), [&](Argument &Parameter) -> Value * {
        return Parameter.use_empty() ? PoisonValue::get(Parameter.getType())
                                     : Actual(Parameter);
      }));
  BasicBlock *After = B.newBlock("after");
  B.CreateBr(After);
  B.SetInsertPoint(After);
  InlineFunctionInfo Inlined;
  InlineFunction(*Call, Inlined);
  Callee.eraseFromParent();
}

Function *Slice::extract() const {
  ValueToValueMapTy Copies;
  Function *Copy = CloneFunction(&Body, Copies);
  SmallVector<std::pair<BasicBlock *, BasicBlock *>> Shortcuts;
  SmallVector<Instruction *> Dead;
  for (Instruction &I : llvm::instructions(Body)) {
    if (contains(&I) || (I.isTerminator() && I.getNumSuccessors() < 2))
      continue;
    Dead.push_back(cast<Instruction>(Copies[&I]));
    if (!I.isTerminator())
      continue;
    // The slice does not depend on this branch, so jump to its post-dominator.
    const DomTreeNode *Meeting = PostDominators[I.getParent()]->getIDom();
    Shortcuts.emplace_back(
        Dead.back()->getParent(),
        cast_if_present<BasicBlock>(Copies.lookup(Meeting->getBlock())));
  }
  for (Instruction *I : Dead) {
    I->replaceAllUsesWith(PoisonValue::get(I->getType()));
    I->eraseFromParent();
  }
  for (auto [From, To] : Shortcuts) {
    IRBuilder<> B(From);
    if (To)
      B.CreateBr(To);
    else
      B.CreateRetVoid();
  }
  removeUnreachableBlocks(*Copy);
  return Copy;
}

} // namespace accel::reader
