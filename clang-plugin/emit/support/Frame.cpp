// The stack that a function needs, and how to need less.

#include "emit/support/Frame.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

#include <map>

using namespace llvm;

namespace accel {

static uint64_t bytesOf(const AllocaInst &Slot) {
  return Slot.getAllocationSize(Slot.getDataLayout())
      .value_or(TypeSize::getZero())
      .getKnownMinValue();
}

uint64_t frameBytes(const Function &F) {
  uint64_t Total = 0;
  for (const Instruction &I : instructions(F))
    if (const auto *Slot = dyn_cast<AllocaInst>(&I))
      Total += bytesOf(*Slot);
  return Total;
}

uint64_t shrinkFrame(Function &F, Value *Overflow) {
  // Small beside the 128 KB of the smallest default thread stack, musl's.
  constexpr uint64_t MostStackBytes = 16 << 10;
  std::multimap<uint64_t, AllocaInst *, std::greater<>> Slots;
  for (Instruction &I : instructions(F))
    if (auto *Slot = dyn_cast<AllocaInst>(&I))
      Slots.emplace(bytesOf(*Slot), Slot);

  uint64_t OnStack = frameBytes(F), Moved = 0;
  for (auto [Bytes, Slot] : Slots) {
    if (OnStack <= MostStackBytes)
      break;
    OnStack -= Bytes;
    for (User *U : make_early_inc_range(Slot->users()))
      if (auto *Marker = dyn_cast<LifetimeIntrinsic>(U))
        Marker->eraseFromParent();
    IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    uint64_t Slack = Slot->getAlign().value() - 1;
    Value *Place = B.CreatePtrAdd(Overflow, B.getInt64(Moved + Slack));
    Slot->replaceAllUsesWith(B.CreateIntrinsic(B.getPtrTy(), Intrinsic::ptrmask,
                                               {Place, B.getInt64(~Slack)}));
    Moved += Slack + Bytes;
    Slot->eraseFromParent();
  }
  return Moved;
}

} // namespace accel
