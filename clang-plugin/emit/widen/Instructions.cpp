// Widens arithmetic, casts, addresses and calls.

#include "emit/widen/LaneBuilder.h"
#include "emit/widen/Steps.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace accel::widen {

static void emitUniform(LaneBuilder &B, Instruction &I) {
  Instruction *New = I.clone();
  for (Use &Operand : New->operands())
    Operand = B.get(Operand);
  B.define(&I, B.Insert(New, I.getName()));
}

/// Computes a base and a stride. Lane 0 may be inactive and its value out of
/// range, so I's no-wrap flags are dropped.
static void emitLinear(LaneBuilder &B, Instruction &I) {
  auto Sum = [&](Value *Total, const Term &T, Value *Part) {
    if (T.Factor)
      Part = B.CreateMul(Part, B.base(T.Factor));
    if (T.Scale != 1)
      Part = B.CreateMul(Part, B.getInt64(T.Scale));
    if (!Total)
      return Part;
    return Total->getType()->isPointerTy() ? B.CreatePtrAdd(Total, Part)
                                           : B.CreateAdd(Total, Part);
  };
  Value *Base = nullptr;
  Value *Stride = nullptr;
  for (const Term &T : B.Analysis.terms(I)) {
    Base = Sum(Base, T, B.base(T.Operand));
    if (!B.Analysis.isUniform(T.Operand))
      Stride = Sum(Stride, T, B.stride(T.Operand));
  }
  B.define(&I, Base);
  B.defineStride(&I, Stride);
}

static bool isSigned(const Instruction &Division) {
  return is_contained({Instruction::SDiv, Instruction::SRem},
                      Division.getOpcode());
}

/// Divides integers of type Narrow, at most 32 bits, as doubles, which cannot
/// trap. This is exact: a quotient that is not an integer is at least 2^-32 of
/// itself away from one, which is far more than the rounding error.
static Value *divideAsDoubles(LaneBuilder &B, Instruction &I, Type *Narrow,
                              bool Signed) {
  Type *Wide = B.wideType(I.getType());
  Type *Real = B.wideType(B.getDoubleTy());
  Narrow = B.wideType(Narrow);
  auto ToReal = [&](Value *V) {
    V = B.CreateTrunc(V, Narrow);
    return Signed ? B.CreateSIToFP(V, Real) : B.CreateUIToFP(V, Real);
  };
  Value *Dividend = B.wide(I.getOperand(0));
  Value *Divisor = B.wide(I.getOperand(1));
  Value *Top = ToReal(Dividend);
  Value *Bottom = ToReal(Divisor);
  Value *Quotient = nullptr;
  if (B.Analysis.isUniform(I.getOperand(1))) {
    // Multiply by the reciprocal, which can be hoisted out of loops. Adding a
    // half moves exact quotients away from the integer boundary.
    Value *Half = B.CreateCopySign(ConstantFP::get(Real, 0.5), Top);
    Value *Reciprocal = B.CreateFDiv(ConstantFP::get(Real, 1), Bottom);
    Quotient = B.CreateFMul(B.CreateFAdd(Top, Half), Reciprocal);
  } else {
    Quotient = B.CreateFDiv(Top, Bottom);
  }
  Quotient = B.CreateZExt(Signed ? B.CreateFPToSI(Quotient, Narrow)
                                 : B.CreateFPToUI(Quotient, Narrow),
                          Wide);
  if (is_contained({Instruction::SDiv, Instruction::UDiv}, I.getOpcode()))
    return Quotient;
  return B.CreateSub(Dividend, B.CreateMul(Quotient, Divisor));
}

/// No SIMD unit divides integers, and an inactive lane's divisor may be zero.
static Value *widenDivision(LaneBuilder &B, Instruction &I) {
  if (I.getType()->getIntegerBitWidth() <= 32)
    return divideAsDoubles(B, I, I.getType(), isSigned(I));
  Value *Dividend = B.wide(I.getOperand(0));
  Value *Bits = B.CreateOr(Dividend, B.wide(I.getOperand(1)));
  Value *Large =
      B.CreateICmpUGT(Bits, ConstantInt::get(Bits->getType(), INT32_MAX));
  return B.choose(
      B.CreateNot(B.any(B.CreateLogicalAnd(B.Mask, Large))),
      [&] { return divideAsDoubles(B, I, B.getInt32Ty(), /*Signed=*/true); },
      [&] { return B.replicate(I); });
}

static Value *widenIntrinsic(LaneBuilder &B, CallInst &Call) {
  Intrinsic::ID Id = Call.getIntrinsicID();
  if (!isTriviallyVectorizable(Id))
    return nullptr;
  auto StaysScalar = [&](const Use &Argument) {
    return isVectorIntrinsicWithScalarOpAtArg(Id, Argument.getOperandNo(),
                                              nullptr);
  };
  SmallVector<Value *> Arguments;
  for (Use &Argument : Call.args()) {
    if (StaysScalar(Argument) && !B.Analysis.isUniform(Argument))
      return nullptr;
    Arguments.push_back(StaysScalar(Argument) ? B.get(Argument)
                                              : B.wide(Argument));
  }
  CallInst *New = B.CreateIntrinsic(B.wideType(Call.getType()), Id, Arguments);
  New->copyIRFlags(&Call);
  return New;
}

/// Prefetches each cache line once, if the stride is at most a line. Returns
/// whether it did.
static bool widenPrefetch(LaneBuilder &B, CallInst &Call) {
  constexpr int64_t Line = 64;
  std::optional<int64_t> Stride = B.Analysis[Call.getArgOperand(0)].Stride;
  if (!Stride || *Stride <= 0 || *Stride > Line)
    return false;
  for (unsigned Lane = 0; Lane < B.Width; Lane += Line / *Stride) {
    Instruction *New = Call.clone();
    New->setOperand(0, B.lane(Call.getArgOperand(0), B.getInt64(Lane)));
    B.Insert(New);
  }
  return true;
}

/// Reinterprets the short vectors in which the ABI passes small structs.
static Value *widenVectorCast(LaneBuilder &B, BitCastInst &Cast) {
  Value *Flat = B.wide(Cast.getOperand(0));
  if (auto *From = dyn_cast<FixedVectorType>(Cast.getSrcTy())) {
    SmallVector<Value *> Parts;
    for (unsigned I = 0; I < From->getNumElements(); ++I)
      Parts.push_back(B.CreateExtractValue(Flat, I));
    Flat = B.CreateShuffleVector(concatenateVectors(B, Parts),
                                 createInterleaveMask(B.Width, Parts.size()));
  }
  Type *Wide = B.wideType(Cast.getType());
  if (Wide->isVectorTy())
    return B.CreateBitCast(Flat, Wide);
  unsigned Count = Wide->getStructNumElements();
  Flat = B.CreateBitCast(
      Flat,
      FixedVectorType::get(Cast.getType()->getScalarType(), Count * B.Width));
  Value *Result = PoisonValue::get(Wide);
  for (unsigned I = 0; I < Count; ++I)
    Result = B.CreateInsertValue(
        Result,
        B.CreateShuffleVector(Flat, createStrideMask(I, Count, B.Width)), I);
  return Result;
}

/// The constant position at which I reads or writes a struct or short vector.
static SmallVector<unsigned> memberPath(Instruction &I) {
  if (auto *Extract = dyn_cast<ExtractValueInst>(&I))
    return to_vector(Extract->indices());
  if (auto *Insert = dyn_cast<InsertValueInst>(&I))
    return to_vector(Insert->indices());
  if (!isa<ExtractElementInst, InsertElementInst>(I))
    return {};
  auto *Index = dyn_cast<ConstantInt>(I.getOperand(I.getNumOperands() - 1));
  auto *Vector = cast<FixedVectorType>(I.getOperand(0)->getType());
  if (!Index || Index->uge(Vector->getNumElements()))
    return {};
  return {static_cast<unsigned>(Index->getZExtValue())};
}

/// Widens an operation on aggregates, or returns null.
static Value *widenAggregate(LaneBuilder &B, Instruction &I) {
  if (auto *Cast = dyn_cast<BitCastInst>(&I))
    return widenVectorCast(B, *Cast);
  SmallVector<unsigned> Path = memberPath(I);
  if (Path.empty())
    return nullptr;
  Value *Whole = B.wide(I.getOperand(0));
  if (isa<ExtractValueInst, ExtractElementInst>(I))
    return B.CreateExtractValue(Whole, Path);
  return B.CreateInsertValue(Whole, B.wide(I.getOperand(1)), Path);
}

/// Widens an operation on scalars, or returns null.
static Value *widenScalar(LaneBuilder &B, Instruction &I) {
  if (auto *Call = dyn_cast<CallInst>(&I)) {
    Value *Result = widenMathCall(B, *Call);
    return Result ? Result : widenIntrinsic(B, *Call);
  }
  // Back ends turn division by a constant into a multiplication.
  if (I.isIntDivRem() && !isSafeToSpeculativelyExecute(&I))
    return widenDivision(B, I);
  if (!isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
           FreezeInst, GetElementPtrInst>(I))
    return nullptr;
  Instruction *New = I.clone();
  New->mutateType(B.wideType(I.getType()));
  New->dropUnknownNonDebugMetadata();
  for (Use &Operand : New->operands()) {
    bool MayBeScalar = isa<GetElementPtrInst>(I) ||
                       (isa<SelectInst>(I) && Operand.getOperandNo() == 0);
    Operand = MayBeScalar && B.Analysis.isUniform(Operand) ? B.get(Operand)
                                                           : B.wide(Operand);
  }
  return B.Insert(New, I.getName());
}

static bool isAggregate(const Value *V) {
  return V->getType()->isAggregateType() || V->getType()->isVectorTy();
}

static Value *emitVarying(LaneBuilder &B, Instruction &I) {
  if (isa<LoadInst, StoreInst>(I))
    return widenAccess(B, I);
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    if (Call->getIntrinsicID() == Intrinsic::prefetch &&
        widenPrefetch(B, *Call))
      return nullptr;
  bool OnAggregates = any_of(I.operand_values(), isAggregate) ||
                      (isAggregate(&I) && !isa<CallInst>(I));
  Value *Result = OnAggregates ? widenAggregate(B, I) : widenScalar(B, I);
  return Result ? Result : B.replicate(I);
}

void widenInstruction(LaneBuilder &B, Instruction &I) {
  switch (B.Analysis[&I].Is) {
  case LaneUniformity::Uniform:
    return emitUniform(B, I);
  case LaneUniformity::Linear:
    return emitLinear(B, I);
  case LaneUniformity::Varying:
    return B.define(&I, emitVarying(B, I));
  }
}

} // namespace accel::widen
