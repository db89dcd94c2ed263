// Where kernels fuse a multiply and an add, and how else their floating-point
// results can differ from those of the original code.

#include "emit/statements/FloatingPoint.h"
#include "emit/statements/Imports.h"
#include "emit/support/MathCalls.h"
#include "emit/support/Native.h"
#include "emit/support/Pipeline.h"

#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace accel {

/// Whether instruction selection would fuse an `llvm.fmuladd` of \p Type in
/// \p Original.
static bool fuses(const Function &Original, EVT Type) {
  NativeTarget Own = nativeTargetOf(Original);
  std::unique_ptr<TargetMachine> Machine =
      createMachine(Own.Triple, Own.Processor, Own.Features);
  MachineModuleInfo Lowered(Machine.get());
  MachineFunction &Code =
      Lowered.getOrCreateMachineFunction(const_cast<Function &>(Original));
  return Code.getSubtarget().getTargetLowering()->isFMAFasterThanFMulAndFAdd(
      Code, Type);
}

bool hasFusedMultiplyAdd(const Function &Original) {
  return fuses(Original, MVT::f64);
}

static bool isLoose(const Instruction &I) {
  return isa<FPMathOperator>(I) &&
         (I.hasAllowContract() || I.hasAllowReassoc());
}

void fuseAsIn(const Function &Original, Module &Statements) {
  for (Function &Declared : make_early_inc_range(Statements)) {
    if (Declared.getIntrinsicID() != Intrinsic::fmuladd)
      continue;
    bool Fuses = fuses(Original, EVT::getEVT(Declared.getReturnType()));
    for (User *U : make_early_inc_range(Declared.users())) {
      auto *Call = cast<CallInst>(U);
      if (isLoose(*Call))
        continue;
      IRBuilder<> B(Call);
      B.setFastMathFlags(Call->getFastMathFlags());
      Value *X = Call->getArgOperand(0), *Y = Call->getArgOperand(1),
            *Z = Call->getArgOperand(2);
      Call->replaceAllUsesWith(Fuses ? B.CreateFMA(X, Y, Z)
                                     : B.CreateFAdd(B.CreateFMul(X, Y), Z));
      Call->eraseFromParent();
    }
  }
}

bool observesExceptions(const Function &Original) {
  if (!Original.hasFnAttribute(Attribute::StrictFP))
    return false;
  // The command-line option drops `no-trapping-math`. The pragma shows only in
  // each operation's exception behaviour.
  return !Original.getFnAttribute("no-trapping-math").getValueAsBool() ||
         any_of(instructions(Original), [](const Instruction &I) {
           const auto *Call = dyn_cast<ConstrainedFPIntrinsic>(&I);
           return Call && Call->getExceptionBehavior() != fp::ebIgnore;
         });
}

static bool computesWithFloats(const Instruction &I) {
  if (I.isIntDivRem())
    return !isa<Constant>(I.getOperand(1));
  auto IsFloat = [](const Value *V) {
    return V->getType()->isFPOrFPVectorTy();
  };
  return !isa<LoadInst, StoreInst, PHINode, SelectInst, BitCastInst>(I) &&
         (IsFloat(&I) || any_of(I.operands(), IsFloat));
}

static bool isUnfusedProduct(const Instruction &I) {
  if (I.getOpcode() != Instruction::FMul || isLoose(I) || !I.hasOneUse())
    return false;
  unsigned Next = I.user_back()->getOpcode();
  return Next == Instruction::FAdd || Next == Instruction::FSub;
}

FloatUse::FloatUse(const Function &Statement) {
  for (const Instruction &I : instructions(Statement)) {
    Any |= computesWithFloats(I) || callsRoutine(I);
    Math |= mayDifferFromLibm(I);
    Unfused |= isUnfusedProduct(I);
    if (isa<FPMathOperator>(I)) {
      Loose |= I.getFastMathFlags().any();
      Fast |= I.hasAllowReassoc();
    }
  }
}

} // namespace accel
