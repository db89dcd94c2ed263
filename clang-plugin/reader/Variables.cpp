// Escape and liveness analysis of a local variable.

#include "reader/Variables.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace accel::reader {

namespace {
struct Uses {
  explicit Uses(const Value &Variable) { add(Variable); }
  void add(const Value &Pointer);

  SmallPtrSet<const Instruction *, 8> Reads;
  bool Escapes = false;
};
} // namespace

void Uses::add(const Value &Pointer) {
  for (const Use &U : Pointer.uses()) {
    const auto *I = cast<Instruction>(U.getUser());
    const bool IsMemory = isa<MemIntrinsic>(I);
    if (isa<GetElementPtrInst>(I))
      add(*I);
    // A region's frame is no escape: its kernels do only what its original code
    // is seen to do.
    else if (isa<PtrToIntInst>(I))
      Escapes |= !all_of(I->users(), fillsFrame);
    else if (isa<LoadInst>(I) || (IsMemory && U.getOperandNo() == 1))
      Reads.insert(I);
    else if (!IsMemory && !(isa<StoreInst>(I) && U.getOperandNo() == 1))
      Escapes |= !I->isLifetimeStartOrEnd() && !isLoopNote(I);
  }
}

bool isUnaliased(const Value *Variable) {
  return isa_and_present<AllocaInst>(Variable) && !Uses(*Variable).Escapes;
}

static bool replacesAll(const Instruction &I, const AllocaInst &Variable) {
  const auto *Store = dyn_cast<StoreInst>(&I);
  return Store && Store->getPointerOperand() == &Variable &&
         !Variable.isArrayAllocation() &&
         Store->getValueOperand()->getType() == Variable.getAllocatedType();
}

static bool isReadLater(const AllocaInst &Variable, const Iteration &Loop) {
  const Uses All(Variable);
  const llvm::Loop &Blocks = Loop.Original.Blocks;
  SetVector<const BasicBlock *> Reached;
  Reached.insert(Blocks.getHeader());
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const BasicBlock &Block = *Reached[Next];
    // Skip the loop's own blocks, unless it may resume: the caller deals with
    // the iteration's use of the old value.
    auto First = Loop.MayResume || !Blocks.contains(&Block)
                     ? find_if(Block,
                               [&](const Instruction &I) {
                                 return All.Reads.contains(&I) ||
                                        replacesAll(I, Variable);
                               })
                     : Block.end();
    if (First == Block.end())
      Reached.insert_range(successors(&Block));
    else if (All.Reads.contains(&*First))
      return true;
  }
  return false;
}

bool mayBeSeenLater(const Value *Variable, const Iteration &Loop) {
  const auto *Local = dyn_cast_if_present<AllocaInst>(Variable);
  if (isUnaliased(Local))
    return isReadLater(*Local, Loop);
  return !Local || Loop.MayResume ||
         any_of(Local->users(), [&](const User *Consumer) {
           const auto *I = cast<Instruction>(Consumer);
           return !Loop.Original.Blocks.contains(I) &&
                  !I->isLifetimeStartOrEnd();
         });
}

} // namespace accel::reader
