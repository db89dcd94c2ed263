// An iteration's calls of routines in other files.

#include "reader/Routines.h"
#include "emit/statements/Imports.h"
#include "reader/Calls.h"
#include "reader/Pointers.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace accel::reader {

static constexpr StringLiteral ConfinedAttribute = "accel-confined";

/// Copies each struct that \p Call takes by value, so that reading the original
/// is an access like any other.
static void copyValueArguments(CallBase &Call) {
  IRBuilder<> Start(&Call.getFunction()->getEntryBlock().front()), B(&Call);
  for (auto [Index, Given] : enumerate(Call.args())) {
    if (!Call.isByValArgument(Index) || !Targets(Given).MayBeShared)
      continue;
    AllocaInst *Copy = Start.CreateAlloca(Call.getParamByValType(Index));
    Copy->setAlignment(
        std::max(Copy->getAlign(), Call.getParamAlign(Index).valueOrOne()));
    B.CreateMemCpy(
        Copy, Copy->getAlign(), Given, Align(1),
        Call.getDataLayout().getTypeAllocSize(Copy->getAllocatedType()));
    Given.set(Copy);
  }
}

/// Whether \p Given may let a routine reach the memory of other iterations.
static bool mayShare(const Value *Given) {
  if (!Given->getType()->isPointerTy())
    return holdsPointer(Given->getType());
  const Targets Reached(Given);
  return Reached.MayBeShared || any_of(Reached.Private, [](const Value *Own) {
           const auto *Slot = dyn_cast<AllocaInst>(Own);
           return Slot && holdsPointer(Slot->getAllocatedType());
         });
}

void confineRoutines(Function &Body) {
  SmallVector<CallBase *> Calls;
  for (Instruction &I : instructions(Body))
    if (callsRoutine(I))
      Calls.push_back(cast<CallBase>(&I));
  for (CallBase *Call : Calls) {
    copyValueArguments(*Call);
    if (holdsPointer(Call->getType()) || any_of(Call->args(), mayShare))
      continue;
    Call->addFnAttr(Attribute::get(Body.getContext(), ConfinedAttribute));
    Call->setDoesNotThrow();
    if (auto *Invoke = dyn_cast<InvokeInst>(Call))
      changeToCall(Invoke);
  }
  if (!Calls.empty())
    removeUnreachableBlocks(Body);
}

bool isConfined(const CallBase &Call) {
  return Call.hasFnAttr(ConfinedAttribute);
}

bool callsOnlyRoutines(const Function &Body) {
  auto NeedsHost = [](const Instruction &I) {
    return (isOpaque(I) && !(callsRoutine(I) && isa<CallInst>(I))) ||
           any_of(I.operands(), IsaPred<GlobalVariable>);
  };
  return any_of(instructions(Body), callsRoutine) &&
         none_of(instructions(Body), NeedsHost);
}

void listPointers(Iteration &Loop, Survey &Listed) {
  for (Argument &Parameter : Loop.body().args())
    if (Parameter.getType()->isPointerTy() && !Parameter.use_empty())
      Listed.Arrays.push_back({Loop.input(&Parameter).Name,
                               Loop.input(&Parameter).OnHost,
                               ScalarType::Opaque});
}

} // namespace accel::reader
