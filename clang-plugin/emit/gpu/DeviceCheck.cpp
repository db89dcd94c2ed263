// Rejects the types, calls and instructions that a GPU kernel may not contain.

#include "emit/gpu/Device.h"
#include "emit/statements/Imports.h"
#include "emit/support/Frame.h"
#include "emit/support/MathCalls.h"
#include "emit/support/Unsupported.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace accel {

static void checkType(Type *T) {
  if (T->isX86_FP80Ty() || T->isFP128Ty() || T->isPPC_FP128Ty())
    throw Unsupported("a GPU has no floating-point type wider than double");
  if (T->isScalableTy())
    throw Unsupported("it uses a type that not every GPU has");
  for (Type *Part : T->subtypes())
    checkType(Part);
}

static bool isAllowed(const IntrinsicInst &Call) {
  if (isa<MemIntrinsic, MinMaxIntrinsic, BinaryOpIntrinsic, CmpIntrinsic>(
          Call) ||
      Call.isAssumeLikeIntrinsic() || isNativeMath(Call.getIntrinsicID()))
    return true;
  switch (Call.getIntrinsicID()) {
  case Intrinsic::abs:
  case Intrinsic::bitreverse:
  case Intrinsic::bswap:
  case Intrinsic::ctlz:
  case Intrinsic::ctpop:
  case Intrinsic::cttz:
  case Intrinsic::expect:
  case Intrinsic::fmuladd:
  case Intrinsic::fshl:
  case Intrinsic::fshr:
  case Intrinsic::is_constant:
  case Intrinsic::is_fpclass:
  case Intrinsic::maximum:
  case Intrinsic::minimum:
  case Intrinsic::trap:
    return true;
  case Intrinsic::powi:
    return !Call.getType()->isVectorTy();
  default:
    return false;
  }
}

static void checkCall(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    throw Unsupported("it has inline assembly or a call through a pointer");
  StringRef Name = Callee->getName();
  // Everything that could be inlined has been, so this one cannot be.
  if (Name.consume_front("local."))
    throw Unsupported("'" + demangle(Name) +
                      "' is recursive or variadic, and cannot run on a GPU");
  const auto *Builtin = dyn_cast<IntrinsicInst>(&Call);
  if (Builtin ? !isAllowed(*Builtin)
              : !isLibraryMath(Name) && !isImported(*Callee))
    throw Unsupported("'" + demangle(Name) + "' has no version for a GPU");
}

/// Whether \p I would become a call of the compiler's support library.
static bool needsSupportLibrary(const Instruction &I) {
  auto IsWide = [](Type *T) {
    return T->isIntOrIntVectorTy() && T->getScalarSizeInBits() > 64;
  };
  if (isa<FPToSIInst, FPToUIInst, SIToFPInst, UIToFPInst>(I) || I.isIntDivRem())
    return IsWide(I.getType()) || IsWide(I.getOperand(0)->getType());
  return false;
}

/// Whether \p I gives a `__bf16` in a way that targets round differently.
/// Clang does arithmetic on them in floats, which needs only conversions.
static bool roundsToBrainFloat(const Instruction &I) {
  return I.getType()->getScalarType()->isBFloatTy() &&
         isa<SIToFPInst, UIToFPInst, CallBase, AtomicRMWInst>(I);
}

void checkForDevice(const Module &Statements) {
  for (const Function &F : Statements)
    for (const Instruction &I : instructions(F)) {
      checkType(I.getType());
      for (const Value *Operand : I.operands())
        checkType(Operand->getType());
      if (const auto *Call = dyn_cast<CallBase>(&I))
        checkCall(*Call);
      if (const auto *Slot = dyn_cast<AllocaInst>(&I);
          Slot && !Slot->isStaticAlloca())
        throw Unsupported("it declares an array of variable length");
      if (needsSupportLibrary(I))
        throw Unsupported("it divides or converts integers of over 64 bits");
      if (roundsToBrainFloat(I))
        throw Unsupported(
            "it makes a __bf16 other than from a float or a double");
      if (isa<IndirectBrInst, VAArgInst>(I))
        throw Unsupported(Twine("a GPU has no ") + I.getOpcodeName());
    }
  for (const GlobalVariable &Variable : Statements.globals()) {
    checkType(Variable.getValueType());
    if (Variable.isDeclaration())
      throw Unsupported("'" + demangle(Variable.getName()) +
                        "' is defined in another file");
  }
  // The driver reserves a frame for every thread that the GPU can hold.
  constexpr uint64_t MostFrameBytes = 32 << 10;
  for (const Function &F : Statements) {
    checkType(F.getFunctionType());
    for (const Argument &Parameter : F.args())
      if (Parameter.hasByValAttr())
        checkType(Parameter.getParamByValType());
    if (F.hasAddressTaken())
      throw Unsupported("it takes the address of a function");
    if (frameBytes(F) > MostFrameBytes)
      throw Unsupported("a statement declares over 32 KB of arrays; declare "
                        "them in the body of the counted loop around it");
  }
}

} // namespace accel
