// The arithmetic of reductions: identities, merging and atomic updates.

#include "emit/support/Reductions.h"

using namespace llvm;

namespace accel {

Type *typeOf(ScalarType Scalar, LLVMContext &Context) {
  switch (Scalar) {
  case ScalarType::Opaque:
  case ScalarType::F16:
  case ScalarType::BF16:
    return nullptr;
  case ScalarType::Bool:
  case ScalarType::I8:
  case ScalarType::U8:
    return Type::getInt8Ty(Context);
  case ScalarType::I16:
  case ScalarType::U16:
    return Type::getInt16Ty(Context);
  case ScalarType::I32:
  case ScalarType::U32:
    return Type::getInt32Ty(Context);
  case ScalarType::I64:
  case ScalarType::U64:
    return Type::getInt64Ty(Context);
  case ScalarType::F32:
    return Type::getFloatTy(Context);
  case ScalarType::F64:
    return Type::getDoubleTy(Context);
  }
  llvm_unreachable("every type is covered");
}

bool isSigned(ScalarType Scalar) {
  return Scalar >= ScalarType::I8 && Scalar <= ScalarType::I64;
}

bool isFloat(ScalarType Scalar) { return Scalar >= ScalarType::F32; }

static Constant *number(Type *T, int Value) {
  return T->isIntegerTy() ? ConstantInt::get(T, Value)
                          : ConstantFP::get(T, Value);
}

/// The greatest or least value of a type.
static Constant *extreme(ScalarType Scalar, bool Greatest,
                         LLVMContext &Context) {
  Type *T = typeOf(Scalar, Context);
  if (isFloat(Scalar))
    return ConstantFP::getInfinity(T, /*Negative=*/!Greatest);
  if (Scalar == ScalarType::Bool)
    return number(T, Greatest);
  unsigned Bits = T->getIntegerBitWidth();
  APInt Max = isSigned(Scalar) ? APInt::getSignedMaxValue(Bits)
                               : APInt::getMaxValue(Bits);
  return ConstantInt::get(T, Greatest ? Max : ~Max);
}

/// An equivalent operator that keeps a _Bool at 0 or 1.
static Operator effective(const plan::Reducer &How) {
  if (How.Type != ScalarType::Bool)
    return How.Op;
  return How.Op == Operator::Add      ? Operator::LogicalOr
         : How.Op == Operator::BitAnd ? Operator::Min
                                      : How.Op;
}

ScalarType scalarOf(const Type *Number, bool IsSigned) {
  using enum ScalarType;
  for (ScalarType Candidate : {F32, F64, I8, I16, I32, I64, U8, U16, U32, U64})
    if (typeOf(Candidate, Number->getContext()) == Number &&
        (isFloat(Candidate) || isSigned(Candidate) == IsSigned))
      return Candidate;
  return Opaque;
}

Partial identity(const plan::Reducer &How, LLVMContext &Context) {
  Type *T = typeOf(How.Type, Context);
  switch (Operator Op = effective(How)) {
  case Operator::Min:
  case Operator::Max:
    return {extreme(How.Type, Op == Operator::Min, Context),
            How.PositionType == ScalarType::Opaque
                ? nullptr
                : extreme(How.PositionType, true, Context)};
  case Operator::MinNumber:
  case Operator::MaxNumber:
    return {ConstantFP::getQNaN(T)};
  case Operator::Multiply:
  case Operator::LogicalAnd:
    return {number(T, 1)};
  case Operator::BitAnd:
    return {Constant::getAllOnesValue(T)};
  default:
    return {Op == Operator::Add && isFloat(How.Type)
                ? ConstantFP::getNegativeZero(T)
                : number(T, 0)};
  }
}

static Value *isLess(IRBuilderBase &B, ScalarType Scalar, Value *A, Value *C) {
  return B.CreateCmp(isFloat(Scalar)    ? CmpInst::FCMP_OLT
                     : isSigned(Scalar) ? CmpInst::ICMP_SLT
                                        : CmpInst::ICMP_ULT,
                     A, C);
}

static Partial chooseExtremum(IRBuilderBase &B, const plan::Reducer &How,
                              Partial To, Partial From, bool IntoOriginal) {
  Value *Replace = effective(How) == Operator::Min
                       ? isLess(B, How.Type, From.Value, To.Value)
                       : isLess(B, How.Type, To.Value, From.Value);
  if (To.Position && !IntoOriginal) {
    Value *Tie =
        B.CreateCmp(isFloat(How.Type) ? CmpInst::FCMP_OEQ : CmpInst::ICMP_EQ,
                    To.Value, From.Value);
    Value *Earlier = isLess(B, How.PositionType, From.Position, To.Position);
    Replace = B.CreateOr(Replace, B.CreateAnd(Tie, Earlier));
  }
  return {B.CreateSelect(Replace, From.Value, To.Value),
          To.Position ? B.CreateSelect(Replace, From.Position, To.Position)
                      : nullptr};
}

Partial combine(IRBuilderBase &B, const plan::Reducer &How, Partial To,
                Partial From, bool IntoOriginal) {
  Value *A = To.Value, *C = From.Value;
  bool Float = isFloat(How.Type);
  switch (Operator Op = effective(How)) {
  case Operator::Add:
    return {Float ? B.CreateFAdd(A, C) : B.CreateAdd(A, C)};
  case Operator::Multiply:
    return {Float ? B.CreateFMul(A, C) : B.CreateMul(A, C)};
  case Operator::Min:
  case Operator::Max:
    return chooseExtremum(B, How, To, From, IntoOriginal);
  case Operator::MinNumber:
    return {B.CreateMinNum(A, C)};
  case Operator::MaxNumber:
    return {B.CreateMaxNum(A, C)};
  case Operator::BitAnd:
    return {B.CreateAnd(A, C)};
  case Operator::BitOr:
    return {B.CreateOr(A, C)};
  case Operator::BitXor:
    return {B.CreateXor(A, C)};
  case Operator::LogicalAnd:
  case Operator::LogicalOr: {
    Type *T = A->getType();
    auto Differs = Float ? CmpInst::FCMP_UNE : CmpInst::ICMP_NE;
    A = B.CreateCmp(Differs, A, number(T, 0));
    C = B.CreateCmp(Differs, C, number(T, 0));
    Value *Truth =
        Op == Operator::LogicalAnd ? B.CreateAnd(A, C) : B.CreateOr(A, C);
    return {B.CreateSelect(Truth, number(T, 1), number(T, 0))};
  }
  }
  llvm_unreachable("every operator is covered");
}

static constexpr AtomicOrdering Relaxed = AtomicOrdering::Monotonic;

/// The `atomicrmw` that combines in the same way, if there is one.
static std::optional<AtomicRMWInst::BinOp>
atomicOperation(const plan::Reducer &How) {
  if (isFloat(How.Type))
    return How.Op == Operator::Add ? std::optional(AtomicRMWInst::FAdd)
                                   : std::nullopt;
  switch (effective(How)) {
  case Operator::Add:
    return AtomicRMWInst::Add;
  case Operator::Min:
    return isSigned(How.Type) ? AtomicRMWInst::Min : AtomicRMWInst::UMin;
  case Operator::Max:
    return isSigned(How.Type) ? AtomicRMWInst::Max : AtomicRMWInst::UMax;
  case Operator::BitAnd:
    return AtomicRMWInst::And;
  case Operator::BitOr:
    return AtomicRMWInst::Or;
  case Operator::BitXor:
    return AtomicRMWInst::Xor;
  default:
    return std::nullopt;
  }
}

/// Emits a compare-and-swap loop that ends at \p Done. The first attempt
/// guesses that the old value is the identity, which saves a load. An update
/// that would not change the value just seen needs no further attempt.
static void swapUntilCombined(IRBuilderBase &B, const plan::Reducer &How,
                              Value *To, Value *From, BasicBlock *Done) {
  Type *T = From->getType();
  Type *Bits = B.getIntNTy(T->getPrimitiveSizeInBits());
  auto Combined = [&](Value *Old) {
    return B.CreateBitCast(
        combine(B, How, {B.CreateBitCast(Old, T)}, {From}).Value, Bits);
  };
  Value *Guess = B.CreateBitCast(identity(How, B.getContext()).Value, Bits);
  BasicBlock *Before = B.GetInsertBlock();
  auto *Retry = BasicBlock::Create(B.getContext(), "", Before->getParent());
  B.CreateBr(Retry);
  B.SetInsertPoint(Retry);
  PHINode *Old = B.CreatePHI(Bits, 2);
  Value *Result = B.CreateAtomicCmpXchg(To, Old, Combined(Old), MaybeAlign(),
                                        Relaxed, Relaxed);
  Value *Seen = B.CreateExtractValue(Result, 0);
  Old->addIncoming(Guess, Before);
  Old->addIncoming(Seen, Retry);
  Value *Swapped = B.CreateExtractValue(Result, 1);
  B.CreateCondBr(B.CreateOr(Swapped, B.CreateICmpEQ(Combined(Seen), Seen)),
                 Done, Retry);
}

void combineAtomically(IRBuilderBase &B, const plan::Reducer &How, Value *To,
                       Value *From) {
  const auto Operation = atomicOperation(How);
  if (Operation && How.Type != ScalarType::F32) {
    B.CreateAtomicRMW(*Operation, To, From, MaybeAlign(), Relaxed);
    return;
  }
  auto NewBlock = [&] {
    return BasicBlock::Create(B.getContext(), "",
                              B.GetInsertBlock()->getParent());
  };
  BasicBlock *Done = NewBlock();
  if (Operation) {
    // A GPU's atomic addition of floats flushes subnormals. That cannot show
    // for a term of this size: it absorbs them, and leaves none if it cancels.
    constexpr double LeastSafeTerm = 0x1p-100;
    BasicBlock *Tiny = NewBlock(), *Safe = NewBlock();
    B.CreateCondBr(
        B.CreateFCmpOLT(B.CreateUnaryIntrinsic(Intrinsic::fabs, From),
                        ConstantFP::get(From->getType(), LeastSafeTerm)),
        Tiny, Safe);
    B.SetInsertPoint(Safe);
    B.CreateAtomicRMW(*Operation, To, From, MaybeAlign(), Relaxed);
    B.CreateBr(Done);
    B.SetInsertPoint(Tiny);
  }
  swapUntilCombined(B, How, To, From, Done);
  B.SetInsertPoint(Done);
}

} // namespace accel
