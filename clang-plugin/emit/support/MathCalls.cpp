// Hides calls of libm from LLVM's simplifications.
//
// LLVM evaluates `exp(1)` with the libm that it runs on, and turns `pow(8, x)`
// into the less accurate `exp2(3 * x)`. Whether it gets the chance depends on
// how a target's loops were unrolled. So that all targets compute the same
// bits, such calls become opaque pure functions.

#include "emit/support/MathCalls.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/MC/MCSubtargetInfo.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace accel {

namespace {
enum class Kind : uint8_t {
  /// Every back end has instructions for it.
  Native,
  /// It needs a library, and all libraries agree on its results.
  Exact,
  Approximate,
  /// Kernels compute it from others.
  Derived
};

struct MathFunction {
  StringRef Name;
  Kind Is;
  Intrinsic::ID ID = Intrinsic::not_intrinsic;
};
} // namespace

static constexpr MathFunction Functions[] = {
    {"sqrt", Kind::Native, Intrinsic::sqrt},
    {"fabs", Kind::Native, Intrinsic::fabs},
    {"fma", Kind::Native, Intrinsic::fma},
    {"floor", Kind::Native, Intrinsic::floor},
    {"ceil", Kind::Native, Intrinsic::ceil},
    {"trunc", Kind::Native, Intrinsic::trunc},
    {"rint", Kind::Native, Intrinsic::rint},
    {"nearbyint", Kind::Native, Intrinsic::nearbyint},
    {"round", Kind::Native, Intrinsic::round},
    {"roundeven", Kind::Native, Intrinsic::roundeven},
    {"copysign", Kind::Native, Intrinsic::copysign},
    {"fmin", Kind::Native, Intrinsic::minnum},
    {"fmax", Kind::Native, Intrinsic::maxnum},
    {"powi", Kind::Exact, Intrinsic::powi},
    {"ldexp", Kind::Exact, Intrinsic::ldexp},
    {"lrint", Kind::Exact, Intrinsic::lrint},
    {"llrint", Kind::Exact, Intrinsic::llrint},
    {"lround", Kind::Exact, Intrinsic::lround},
    {"llround", Kind::Exact, Intrinsic::llround},
    {"fdim", Kind::Exact},
    {"fmod", Kind::Exact},
    {"logb", Kind::Exact},
    {"nextafter", Kind::Exact},
    {"remainder", Kind::Exact},
    {"scalbn", Kind::Exact},
    {"exp", Kind::Approximate, Intrinsic::exp},
    {"exp2", Kind::Approximate, Intrinsic::exp2},
    {"exp10", Kind::Approximate, Intrinsic::exp10},
    {"log", Kind::Approximate, Intrinsic::log},
    {"log2", Kind::Approximate, Intrinsic::log2},
    {"log10", Kind::Approximate, Intrinsic::log10},
    {"pow", Kind::Approximate, Intrinsic::pow},
    {"sin", Kind::Approximate, Intrinsic::sin},
    {"cos", Kind::Approximate, Intrinsic::cos},
    {"tan", Kind::Approximate, Intrinsic::tan},
    {"asin", Kind::Approximate, Intrinsic::asin},
    {"acos", Kind::Approximate, Intrinsic::acos},
    {"atan", Kind::Approximate, Intrinsic::atan},
    {"atan2", Kind::Approximate, Intrinsic::atan2},
    {"sinh", Kind::Approximate, Intrinsic::sinh},
    {"cosh", Kind::Approximate, Intrinsic::cosh},
    {"tanh", Kind::Approximate, Intrinsic::tanh},
    {"asinh", Kind::Approximate},
    {"acosh", Kind::Approximate},
    {"atanh", Kind::Approximate},
    {"cbrt", Kind::Approximate},
    {"erf", Kind::Approximate},
    {"erfc", Kind::Approximate},
    {"expm1", Kind::Approximate},
    {"hypot", Kind::Approximate},
    {"log1p", Kind::Approximate},
    {"tgamma", Kind::Approximate},
    {"frexp", Kind::Derived, Intrinsic::frexp},
    {"modf", Kind::Derived, Intrinsic::modf},
    {"ilogb", Kind::Derived},
    {"sincos", Kind::Derived, Intrinsic::sincos}};

static const MathFunction *lookUp(StringRef Name) {
  for (const MathFunction &Entry : Functions)
    if (StringRef Suffix = Name;
        Suffix.consume_front(Entry.Name) && (Suffix.empty() || Suffix == "f"))
      return &Entry;
  return nullptr;
}

static const MathFunction *lookUp(Intrinsic::ID ID) {
  for (const MathFunction &Entry : Functions)
    if (ID != Intrinsic::not_intrinsic && Entry.ID == ID)
      return &Entry;
  return nullptr;
}

/// The function that \p I computes, whether by name, as an intrinsic or as
/// `frem`. Null if there is none, or if it is wider than double.
static const MathFunction *lookUp(const Instruction &I) {
  const MathFunction *Entry = nullptr;
  if (I.getOpcode() == Instruction::FRem)
    Entry = lookUp("fmod");
  if (const auto *Call = dyn_cast<CallInst>(&I))
    if (const Function *F = Call->getCalledFunction();
        F && F->isDeclaration() && !F->arg_empty())
      Entry =
          F->isIntrinsic() ? lookUp(F->getIntrinsicID()) : lookUp(F->getName());
  Type *Real = Entry ? I.getOperand(0)->getType() : nullptr;
  return Real && Real->isFloatingPointTy() && Real->getScalarSizeInBits() <= 64
             ? Entry
             : nullptr;
}

bool isNativeMath(Intrinsic::ID ID) {
  const MathFunction *Entry = lookUp(ID);
  return Entry && Entry->Is == Kind::Native;
}

bool isLibraryMath(StringRef Name) {
  const MathFunction *Entry = lookUp(Name);
  return Entry && (Entry->Is == Kind::Exact || Entry->Is == Kind::Approximate);
}

bool mayDifferFromLibm(const Instruction &I) {
  if (const MathFunction *Entry = lookUp(I))
    return Entry->Is == Kind::Approximate || Entry->ID == Intrinsic::sincos;
  // Support libraries divide complex numbers in several ways.
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && is_contained({"__divdc3", "__divsc3"},
                              Call->getCalledOperand()->getName());
}

/// Calls libm's \p Name, in float for a narrower type.
static Value *callLibm(IRBuilderBase &B, StringRef Name, Type *Result,
                       ArrayRef<Value *> Arguments) {
  auto Promoted = [&](Type *T) {
    return T->is16bitFPTy() ? B.getFloatTy() : T;
  };
  SmallVector<Type *> Types;
  SmallVector<Value *> Passed;
  for (Value *Argument : Arguments) {
    Types.push_back(Promoted(Argument->getType()));
    Passed.push_back(B.CreateFPExt(Argument, Types.back()));
  }
  FunctionCallee Callee = B.GetInsertBlock()->getModule()->getOrInsertFunction(
      Name.str() + (Types[0]->isFloatTy() ? "f" : ""),
      FunctionType::get(Promoted(Result), Types, false));
  auto &F = cast<Function>(*Callee.getCallee());
  F.setDoesNotAccessMemory();
  F.setDoesNotThrow();
  F.setWillReturn();
  // LLVM may speculate the functions that have intrinsics. The others cost too
  // much.
  if (lookUp(Name)->ID != Intrinsic::not_intrinsic)
    F.setSpeculatable();
  CallInst *Call = B.CreateCall(Callee, Passed);
  Call->addFnAttr(Attribute::NoBuiltin);
  return B.CreateFPTrunc(Call, Result);
}

/// `ilogb(X)`, with the host's FP_ILOGB0 and FP_ILOGBNAN.
static Value *integerLogb(IRBuilderBase &B, Value *X, Type *Int) {
  const Triple &Host = B.GetInsertBlock()->getModule()->getTargetTriple();
  bool BothAreLeast = Host.isX86() || Host.isMusl();
  Value *Result = B.CreateFPToSI(callLibm(B, "logb", X->getType(), X), Int);
  for (auto [Class, Special] :
       {std::pair(fcInf, INT32_MAX),
        std::pair(fcZero, BothAreLeast ? INT32_MIN : -INT32_MAX),
        std::pair(fcNan, BothAreLeast ? INT32_MIN : INT32_MAX)})
    Result = B.CreateSelect(B.createIsFPClass(X, Class),
                            ConstantInt::getSigned(Int, Special), Result);
  return Result;
}

/// The two results of `sincos`, `modf` or `frexp`.
static std::array<Value *, 2> bothResults(IRBuilderBase &B, Intrinsic::ID ID,
                                          Value *X) {
  Type *Real = X->getType();
  if (ID == Intrinsic::sincos)
    return {callLibm(B, "sin", Real, X), callLibm(B, "cos", Real, X)};
  if (ID == Intrinsic::modf) {
    Value *Whole = B.CreateUnaryIntrinsic(Intrinsic::trunc, X);
    Value *Fraction =
        B.CreateSelect(B.CreateFCmpOEQ(X, Whole), Constant::getNullValue(Real),
                       B.CreateFSub(X, Whole));
    return {B.CreateCopySign(Fraction, X), Whole};
  }
  Type *Int = B.getInt32Ty();
  Value *Exponent = B.CreateSelect(
      B.createIsFPClass(X, fcNormal | fcSubnormal),
      B.CreateAdd(B.CreateFPToSI(callLibm(B, "logb", Real, X), Int),
                  ConstantInt::get(Int, 1)),
      Constant::getNullValue(Int));
  return {callLibm(B, "ldexp", Real, {X, B.CreateNeg(Exponent)}), Exponent};
}

/// Expands \p Call, which has two results. An intrinsic returns both, and a
/// libm function stores one or both through its pointers.
static Value *splitResults(IRBuilderBase &B, Intrinsic::ID ID, CallInst &Call) {
  std::array<Value *, 2> Results = bothResults(B, ID, Call.getArgOperand(0));
  if (Call.getType()->isStructTy()) {
    Value *Both = PoisonValue::get(Call.getType());
    for (auto [Index, Result] : enumerate(Results))
      Both = B.CreateInsertValue(Both, Result, Index);
    return Both;
  }
  for (auto [Result, Pointer] :
       zip(reverse(Results), reverse(drop_begin(Call.args()))))
    B.CreateStore(Result, Pointer);
  return Results[0];
}

/// A cheaper form of `pow(X, Y)` that is as accurate, or null.
static Value *simplifyPower(IRBuilderBase &B, Value *X, Value *Y) {
  Type *Real = X->getType();
  if (match(Y, m_FPOne()))
    return X;
  if (match(Y, m_SpecificFP(2)))
    return B.CreateFMul(X, X);
  if (match(Y, m_SpecificFP(-1)))
    return B.CreateFDiv(ConstantFP::get(Real, 1), X);
  // `pow(x, 0.5)` differs from `sqrt(x)` at -0 and at minus infinity.
  if (match(Y, m_SpecificFP(0.5)))
    return B.CreateSelect(
        B.CreateFCmpOEQ(X, ConstantFP::getInfinity(Real, /*Negative=*/true)),
        ConstantFP::getInfinity(Real),
        B.CreateUnaryIntrinsic(Intrinsic::fabs,
                               B.CreateUnaryIntrinsic(Intrinsic::sqrt, X)));
  if (match(X, m_SpecificFP(2)))
    return callLibm(B, "exp2", Real, Y);
  return nullptr;
}

/// Gives \p I the form that `settleMath` promises, if it is math.
static void settle(Instruction &I) {
  const MathFunction *Entry = lookUp(I);
  if (!Entry || Entry->Is == Kind::Native || Entry->ID == Intrinsic::powi)
    return;
  IRBuilder<> B(&I);
  auto *Call = dyn_cast<CallInst>(&I);
  SmallVector<Value *> Arguments(Call ? Call->args() : I.operands());
  Value *Result = nullptr;
  if (Entry->Name == "ilogb")
    Result = integerLogb(B, Arguments[0], I.getType());
  else if (Entry->Is == Kind::Derived)
    Result = splitResults(B, Entry->ID, *Call);
  else if (Entry->ID == Intrinsic::pow)
    Result = simplifyPower(B, Arguments[0], Arguments[1]);
  if (!Result)
    Result = callLibm(B, Entry->Name, I.getType(), Arguments);
  if (!I.use_empty())
    I.replaceAllUsesWith(Result);
  I.eraseFromParent();
}

void settleMath(Module &M) {
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      settle(I);
}

/// Whether \p Name is complex multiplication, division or power.
static bool isComplexOperator(StringRef Name) {
  return (Name.starts_with("__") && Name.ends_with("c3")) || Name == "cpow" ||
         Name == "cpowf";
}

bool isMathCall(const CallBase &Call) {
  const Function *F = Call.getCalledFunction();
  if (!F || !F->isDeclaration())
    return false;
  StringRef Name = F->getName();
  auto IsComplex = [&](StringRef Stem) {
    return Name == Stem || (Name.ends_with("f") && Name.drop_back() == Stem);
  };
  return lookUp(Name) || isComplexOperator(Name) ||
         std::ranges::any_of(
             std::array{"cabs", "carg", "cexp", "clog", "csqrt"}, IsComplex);
}

void purifyMath(Module &M) {
  for (Function &F : make_early_inc_range(M)) {
    const MathFunction *Entry = lookUp(F.getName());
    if ((!Entry && !isComplexOperator(F.getName())) || !F.isDeclaration())
      continue;
    SmallVector<Type *> Overloads;
    if (Entry && Entry->ID != Intrinsic::not_intrinsic &&
        Intrinsic::getIntrinsicSignature(Entry->ID, F.getFunctionType(),
                                         Overloads)) {
      Function *Pure =
          Intrinsic::getOrInsertDeclaration(&M, Entry->ID, Overloads);
      F.replaceUsesWithIf(Pure, [](Use &U) {
        auto *Call = dyn_cast<CallInst>(U.getUser());
        return Call && Call->isCallee(&U);
      });
      continue;
    }
    bool TakesPointer = any_of(
        F.args(), [](const Argument &A) { return A.getType()->isPointerTy(); });
    F.setMemoryEffects(TakesPointer ? MemoryEffects::argMemOnly()
                                    : MemoryEffects::none());
    F.setWillReturn();
  }
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (!isa<FPMathOperator>(I) || !I.hasApproxFunc())
        settle(I);
}

bool usesMathLibrary(const TargetMachine &Machine) {
  const Triple &Target = Machine.getTargetTriple();
  return Target.isX86() ? Machine.getMCSubtargetInfo()->checkFeatures("+fma")
                        : Target.isArch64Bit();
}

Function *declareVectorMath(Function &Scalar, unsigned Width) {
  SmallVector<Type *> Types;
  for (Type *Part : Scalar.getFunctionType()->subtypes())
    Types.push_back(FixedVectorType::get(Part, Width));
  FunctionCallee Vector = Scalar.getParent()->getOrInsertFunction(
      (Scalar.getName() + WidthMark + Twine(Width)).str(),
      FunctionType::get(Types[0], ArrayRef(Types).drop_front(), false),
      AttributeList::get(Scalar.getContext(), AttributeList::FunctionIndex,
                         Scalar.getAttributes().getFnAttrs()));
  return cast<Function>(Vector.getCallee());
}

} // namespace accel
