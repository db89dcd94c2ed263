// Calls of libm, and their vector versions in glibc's libmvec.

#include "emit/Math.h"
#include "LaneBuilder.h"
#include "Steps.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace accel::widen {

/// In libmvec for x86-64, since glibc 2.22 and since 2.35.
static constexpr StringLiteral FirstVectorFunctions[] = {"cos", "exp", "log",
                                                         "pow", "sin"};
static constexpr StringLiteral LaterVectorFunctions[] = {
    "acos",  "acosh", "asin",  "asinh", "atan",  "atan2", "atanh",
    "cbrt",  "cosh",  "erf",   "erfc",  "exp10", "exp2",  "expm1",
    "hypot", "log10", "log1p", "log2",  "sinh",  "tan",   "tanh"};

/// Programs are linked against the glibc that this compiler was built with.
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 235
static constexpr bool HasLaterVectorFunctions = true;
#else
static constexpr bool HasLaterVectorFunctions = false;
#endif

static bool hasVectorVersion(const Module &M, StringRef Name) {
  return hasLibmvec(M.getTargetTriple()) &&
         (is_contained(FirstVectorFunctions, Name) ||
          (HasLaterVectorFunctions &&
           is_contained(LaterVectorFunctions, Name)));
}

/// The name of the double version of the function or intrinsic that Call
/// calls; empty unless it takes floats or doubles.
static StringRef mathName(const CallInst &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Call.isNoBuiltin() ||
      Call.arg_empty())
    return "";
  Type *Real = Call.getArgOperand(0)->getType()->getScalarType();
  if (!Real->isFloatTy() && !Real->isDoubleTy())
    return "";
  if (Callee->isIntrinsic())
    return Intrinsic::getBaseName(Callee->getIntrinsicID()).split('.').second;
  StringRef Name = Callee->getName();
  if (Real->isFloatTy())
    Name.consume_back("f");
  return Name;
}

/// Calls a pure function whose arguments and result all have one type.
static Value *callPure(IRBuilderBase &B, StringRef Name,
                       ArrayRef<Value *> Arguments) {
  Type *Real = Arguments[0]->getType();
  SmallVector<Type *> Parameters(Arguments.size(), Real);
  CallInst *Call =
      B.CreateCall(B.GetInsertBlock()->getModule()->getOrInsertFunction(
                       Name, FunctionType::get(Real, Parameters, false)),
                   Arguments);
  Call->setDoesNotAccessMemory();
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  return Call;
}

void expandSquares(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (Value *Base = nullptr; match(
            &I, m_Intrinsic<Intrinsic::pow>(m_Value(Base), m_SpecificFP(2)))) {
      I.replaceAllUsesWith(IRBuilder<>(&I).CreateFMulFMF(Base, Base, &I));
      I.eraseFromParent();
    }
}

/// The letter, in the vector ABI, and the bits of the widest registers that F
/// may use and that Bits can fill.
static std::pair<char, unsigned>
registerClass(const TargetMachine &Machine, const Function &F, unsigned Bits) {
  const TargetSubtargetInfo &Target = *Machine.getSubtargetImpl(F);
  if (Bits >= 512 && Target.checkFeatures("+avx512f"))
    return {'e', 512};
  if (Bits >= 256 && Target.checkFeatures("+avx2"))
    return {'d', 256};
  return {'b', 128};
}

Value *widenMathCall(LaneBuilder &B, CallInst &Call) {
  StringRef Name = mathName(Call);
  if (!hasVectorVersion(*Call.getModule(), Name))
    return nullptr;
  unsigned Bits = Call.getType()->getScalarSizeInBits();
  auto [Letter, RegisterBits] =
      registerClass(B.Machine, *Call.getFunction(), Bits * B.Width);
  unsigned Count = RegisterBits / Bits;
  std::string Symbol = ("_ZGV" + Twine(Letter) + "N" + Twine(Count) +
                        std::string(Call.arg_size(), 'v') + "_" + Name +
                        (Call.getType()->isFloatTy() ? "f" : ""))
                           .str();

  // Idle lanes get a value that keeps the library on its fast path.
  Constant *Harmless =
      ConstantFP::get(B.wideType(Call.getType()), Name == "acosh" ? 1.5 : 0.5);
  SmallVector<Value *> Arguments;
  for (Value *Argument : Call.args())
    Arguments.push_back(B.CreateSelect(B.Mask, B.wide(Argument), Harmless));
  SmallVector<Value *> Results;
  for (unsigned First = 0; First < B.Width; First += Count) {
    SmallVector<Value *> Pieces;
    for (Value *Argument : Arguments)
      Pieces.push_back(B.CreateShuffleVector(
          Argument, Harmless, createSequentialMask(First, Count, 0)));
    Results.push_back(callPure(B, Symbol, Pieces));
  }
  Value *All = Results.size() > 1 ? concatenateVectors(B, Results) : Results[0];
  return B.CreateShuffleVector(All, createSequentialMask(0, B.Width, 0));
}

} // namespace accel::widen
