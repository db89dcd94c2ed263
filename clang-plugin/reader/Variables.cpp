// What the user's function does with a local variable, outside the loop too.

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
  for (const Use &Each : Pointer.uses()) {
    const auto *I = cast<Instruction>(Each.getUser());
    const bool IsMemory = isa<MemIntrinsic>(I);
    if (isa<GetElementPtrInst>(I))
      add(*I);
    else if (isa<LoadInst>(I) || (IsMemory && Each.getOperandNo() == 1))
      Reads.insert(I);
    else if (!IsMemory && !(isa<StoreInst>(I) && Each.getOperandNo() == 1))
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

bool isReadLater(const AllocaInst &Variable, const OriginalLoop &Original,
                 bool Resumes) {
  const Uses All(Variable);
  SetVector<const BasicBlock *> Reached;
  Reached.insert(Original.Blocks.getHeader());
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const BasicBlock &Block = *Reached[Next];
    const bool ReadsMatter = Resumes || !Original.Blocks.contains(&Block);
    auto First = find_if(Block, [&](const Instruction &I) {
      return (ReadsMatter && All.Reads.contains(&I)) ||
             replacesAll(I, Variable);
    });
    if (First == Block.end())
      Reached.insert_range(successors(&Block));
    else if (All.Reads.contains(&*First))
      return true;
  }
  return false;
}

} // namespace accel::reader
