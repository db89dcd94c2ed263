// Scalarizes gathers.

#include "emit/cpu/Gathers.h"
#include "emit/support/Pipeline.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace accel {

static Value *laneOf(IRBuilderBase &B, Value *Lanes, unsigned Lane) {
  if (!Lanes->getType()->isVectorTy())
    return Lanes;
  if (Value *Known = findScalarElement(Lanes, Lane))
    return Known;
  if (auto *Address = dyn_cast<GetElementPtrInst>(Lanes)) {
    SmallVector<Value *> Indices;
    for (Value *Index : Address->indices())
      Indices.push_back(laneOf(B, Index, Lane));
    return B.CreateGEP(Address->getSourceElementType(),
                       laneOf(B, Address->getPointerOperand(), Lane), Indices);
  }
  if (isa<SExtInst, ZExtInst>(Lanes)) {
    auto *Extension = cast<CastInst>(Lanes);
    return B.CreateCast(Extension->getOpcode(),
                        laneOf(B, Extension->getOperand(0), Lane),
                        Lanes->getType()->getScalarType());
  }
  return B.CreateExtractElement(Lanes, Lane);
}

static bool split(IntrinsicInst &Gather, const TargetTransformInfo &Costs) {
  auto *Loaded = cast<FixedVectorType>(Gather.getType());
  const Align Alignment = Gather.getParamAlign(0).valueOrOne();
  const auto *Mask = dyn_cast<Constant>(Gather.getArgOperand(1));
  if (!Mask || !Mask->isAllOnesValue() ||
      (Costs.isLegalMaskedGather(Loaded, Alignment) &&
       !Costs.forceScalarizeMaskedGather(Loaded, Alignment)))
    return false;
  IRBuilder<> B(&Gather);
  Value *Result = PoisonValue::get(Loaded);
  for (unsigned Lane = 0; Lane < Loaded->getNumElements(); ++Lane)
    Result = B.CreateInsertElement(
        Result,
        B.CreateAlignedLoad(Loaded->getElementType(),
                            laneOf(B, Gather.getArgOperand(0), Lane),
                            Alignment),
        Lane);
  Gather.replaceAllUsesWith(Result);
  Gather.eraseFromParent();
  return true;
}

void splitGathers(Module &M, TargetMachine &Machine) {
  SmallVector<Function *> Changed;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    const TargetTransformInfo Costs = Machine.getTargetTransformInfo(F);
    bool HasSplit = false;
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (auto *Call = dyn_cast<IntrinsicInst>(&I);
          Call && Call->getIntrinsicID() == Intrinsic::masked_gather)
        HasSplit |= split(*Call, Costs);
    if (HasSplit)
      Changed.push_back(&F);
  }
  runPasses(Changed, Machine, "early-cse,adce,loop-mssa(licm)");
}

} // namespace accel
