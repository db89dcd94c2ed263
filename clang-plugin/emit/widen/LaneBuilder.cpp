// Moves values between their scalar, linear and wide forms.

#include "emit/widen/LaneBuilder.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace accel::widen {

LaneBuilder::LaneBuilder(Function &F, unsigned Width,
                         const LaneAnalysis &Analysis,
                         const TargetMachine &Machine)
    : IRBuilder(F.getContext()), Width(Width), Analysis(Analysis),
      Machine(Machine), Owner(F) {
  define(F.getArg(0), getInt64(0));
}

/// The types of the parts of a struct, array or vector.
static SmallVector<Type *> members(Type *T) {
  if (auto *Vector = dyn_cast<FixedVectorType>(T))
    return SmallVector<Type *>(Vector->getNumElements(), T->getScalarType());
  if (T->isArrayTy())
    return SmallVector<Type *>(T->getArrayNumElements(),
                               T->getArrayElementType());
  return to_vector(T->subtypes());
}

Type *LaneBuilder::wideType(Type *Scalar) const {
  if (VectorType::isValidElementType(Scalar))
    return FixedVectorType::get(Scalar, Width);
  return StructType::get(Context, map_to_vector(members(Scalar), [&](Type *T) {
                           return wideType(T);
                         }));
}

Type *LaneBuilder::typeFor(Value *Old) {
  Type *T = Old->getType();
  if (Analysis[Old].Is == LaneUniformity::Varying)
    return wideType(T);
  return Analysis.isUniform(Old) || T->isPointerTy() ? T : getInt64Ty();
}

Value *LaneBuilder::get(Value *Old) const {
  Value *New = Values.lookup(Old);
  return New ? New : Old;
}

Value *LaneBuilder::base(Value *Old) {
  return Old->getType()->isPointerTy() ? get(Old)
                                       : CreateSExt(get(Old), getInt64Ty());
}

Value *LaneBuilder::stride(Value *Old) {
  std::optional<int64_t> Constant = Analysis[Old].Stride;
  return Constant ? getInt64(*Constant) : Strides.lookup(Old);
}

Value *LaneBuilder::member(Value *Scalar, unsigned Index) {
  return Scalar->getType()->isVectorTy() ? CreateExtractElement(Scalar, Index)
                                         : CreateExtractValue(Scalar, Index);
}

Value *LaneBuilder::splat(Value *Scalar) {
  Type *Wide = wideType(Scalar->getType());
  if (Wide->isVectorTy())
    return CreateVectorSplat(Width, Scalar);
  Value *Result = PoisonValue::get(Wide);
  for (unsigned I = 0; I < Wide->getStructNumElements(); ++I)
    Result = CreateInsertValue(Result, splat(member(Scalar, I)), I);
  return Result;
}

Value *LaneBuilder::extractLane(Value *Wide, Value *Lane, Type *Scalar) {
  if (Wide->getType()->isVectorTy())
    return CreateExtractElement(Wide, Lane);
  Value *Result = PoisonValue::get(Scalar);
  for (auto [I, T] : enumerate(members(Scalar))) {
    Value *Part = extractLane(CreateExtractValue(Wide, I), Lane, T);
    Result = Scalar->isVectorTy() ? CreateInsertElement(Result, Part, I)
                                  : CreateInsertValue(Result, Part, I);
  }
  return Result;
}

Value *LaneBuilder::insertLane(Value *Wide, Value *Scalar, Value *Lane) {
  if (Wide->getType()->isVectorTy())
    return CreateInsertElement(Wide, Scalar, Lane);
  for (unsigned I = 0; I < Wide->getType()->getStructNumElements(); ++I) {
    Value *Part = CreateExtractValue(Wide, I);
    Part = insertLane(Part, member(Scalar, I), Lane);
    Wide = CreateInsertValue(Wide, Part, I);
  }
  return Wide;
}

Value *LaneBuilder::blend(Value *Which, Value *Then, Value *Else) {
  if (Then->getType()->isVectorTy())
    return CreateSelect(Which, Then, Else);
  for (unsigned I = 0; I < Then->getType()->getStructNumElements(); ++I) {
    Value *Part = CreateExtractValue(Then, I);
    Part = blend(Which, Part, CreateExtractValue(Else, I));
    Then = CreateInsertValue(Then, Part, I);
  }
  return Then;
}

Value *LaneBuilder::ramp(Value *Base, Value *Stride) {
  Value *Lanes = CreateStepVector(wideType(Stride->getType()));
  Value *Offsets = CreateMul(Lanes, splat(Stride));
  return Base->getType()->isPointerTy() ? CreatePtrAdd(Base, Offsets)
                                        : CreateAdd(splat(Base), Offsets);
}

Value *LaneBuilder::wide(Value *Old) {
  if (Analysis[Old].Is != LaneUniformity::Linear)
    return Analysis.isUniform(Old) ? splat(get(Old)) : get(Old);
  Type *T = Old->getType();
  if (T->isPointerTy())
    return ramp(get(Old), stride(Old));
  Value *Base = CreateTrunc(get(Old), T);
  return ramp(Base, CreateTrunc(stride(Old), T));
}

Value *LaneBuilder::lane(Value *Old, Value *Lane) {
  Type *T = Old->getType();
  if (Analysis[Old].Is != LaneUniformity::Linear)
    return Analysis.isUniform(Old) ? get(Old) : extractLane(get(Old), Lane, T);
  Value *Offset = CreateMul(stride(Old), Lane);
  return T->isPointerTy() ? CreatePtrAdd(get(Old), Offset)
                          : CreateTrunc(CreateAdd(get(Old), Offset), T);
}

bool LaneBuilder::isFull() const {
  return PatternMatch::match(Mask, PatternMatch::m_AllOnes());
}

Value *LaneBuilder::all(Value *Lanes) {
  return CreateICmpEQ(bits(Lanes),
                      ConstantInt::getAllOnesValue(getIntNTy(Width)));
}

Value *LaneBuilder::lastActiveLane() {
  Value *Above = CreateBinaryIntrinsic(Intrinsic::ctlz, bits(Mask), getTrue());
  return CreateSub(getInt64(Width - 1), CreateZExtOrTrunc(Above, getInt64Ty()));
}

BasicBlock *LaneBuilder::addBlock(const Twine &Name) {
  return BasicBlock::Create(Context, Name, &Owner);
}

Value *LaneBuilder::choose(Value *Condition, function_ref<Value *()> Then,
                           function_ref<Value *()> Else) {
  BasicBlock *Fast = addBlock("fast");
  BasicBlock *Slow = addBlock("slow");
  BasicBlock *Done = addBlock("done");
  CreateCondBr(Condition, Fast, Slow,
               MDBuilder(Context).createBranchWeights(15, 1));
  SetInsertPoint(Fast);
  Value *FastResult = Then();
  Fast = CreateBr(Done)->getParent();
  SetInsertPoint(Slow);
  Value *SlowResult = Else();
  Slow = CreateBr(Done)->getParent();
  SetInsertPoint(Done);
  if (!FastResult)
    return nullptr;
  PHINode *Result = CreatePHI(FastResult->getType(), 2);
  Result->addIncoming(FastResult, Fast);
  Result->addIncoming(SlowResult, Slow);
  return Result;
}

/// A loop identifier that forbids unrolling.
static MDNode *rolledLoop(LLVMContext &Context) {
  MDNode *Disable =
      MDNode::get(Context, MDString::get(Context, "llvm.loop.unroll.disable"));
  MDNode *Id = MDNode::getDistinct(Context, {nullptr, Disable});
  Id->replaceOperandWith(0, Id);
  return Id;
}

Value *LaneBuilder::replicate(Instruction &Old) {
  Value *Active = bits(Mask);
  BasicBlock *Before = GetInsertBlock();
  BasicBlock *Head = addBlock("lanes");
  BasicBlock *Body = addBlock("lane");
  BasicBlock *Done = addBlock("done");
  CreateBr(Head);

  SetInsertPoint(Head);
  PHINode *Left = CreatePHI(Active->getType(), 2);
  Left->addIncoming(Active, Before);
  PHINode *Result = nullptr;
  if (!Old.getType()->isVoidTy()) {
    Result = CreatePHI(wideType(Old.getType()), 2);
    Result->addIncoming(Constant::getNullValue(Result->getType()), Before);
  }
  CreateCondBr(CreateIsNull(Left), Done, Body);

  SetInsertPoint(Body);
  Value *Lane = CreateZExtOrTrunc(
      CreateBinaryIntrinsic(Intrinsic::cttz, Left, getTrue()), getInt64Ty());
  Instruction *One = Old.clone();
  for (Use &Operand : One->operands())
    Operand = lane(Operand, Lane);
  Insert(One);
  if (Result)
    Result->addIncoming(insertLane(Result, One, Lane), Body);
  Value *Below = CreateSub(Left, ConstantInt::get(Left->getType(), 1));
  Left->addIncoming(CreateAnd(Left, Below), Body);
  CreateBr(Head)->setMetadata(LLVMContext::MD_loop, rolledLoop(Context));

  SetInsertPoint(Done);
  return Result;
}

} // namespace accel::widen
