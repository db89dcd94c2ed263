// Divergence analysis: classifies values as uniform, linear or varying, by an
// optimistic fixed point.

#include "emit/widen/Uniformity.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace accel::widen {

static constexpr LaneUniformity Varying = {LaneUniformity::Varying,
                                           std::nullopt, false};

/// The uniformity of a value that all lanes take from A, or all from B.
static LaneUniformity meet(LaneUniformity A, LaneUniformity B) {
  if (A.Is != B.Is || !A.Stride || A.Stride != B.Stride)
    return Varying;
  return {A.Is, A.Stride, A.Exact && B.Exact};
}

/// The stride of a sum, modulo 2^64, if that of each term is a constant.
static std::optional<int64_t>
sumStrides(ArrayRef<Term> Terms,
           function_ref<std::optional<int64_t>(Value *)> StrideOf) {
  uint64_t Sum = 0;
  for (const Term &T : Terms) {
    std::optional<int64_t> Stride = StrideOf(T.Operand);
    if (!Stride || T.Factor)
      return std::nullopt;
    Sum += static_cast<uint64_t>(*Stride) * T.Scale;
  }
  return Sum;
}

static bool isNarrow(const Value *V) {
  return V->getType()->isIntegerTy() && V->getType()->getIntegerBitWidth() < 64;
}

static bool fitsLinear(const Value *V) {
  return isNarrow(V) || V->getType()->isIntegerTy(64) ||
         V->getType()->isPointerTy();
}

/// Whether I's result, read as signed, equals its sum without wrapping.
static bool keepsSign(const Instruction &I) {
  if (auto *Trunc = dyn_cast<TruncInst>(&I))
    return Trunc->hasNoSignedWrap();
  return !isa<OverflowingBinaryOperator>(I) || I.hasNoSignedWrap();
}

static SmallVector<Term, 2> addressTerms(GetElementPtrInst &Address) {
  const DataLayout &Layout = Address.getDataLayout();
  SmallVector<Term, 2> Terms = {{Address.getPointerOperand()}};
  for (auto It = gep_type_begin(Address); It != gep_type_end(Address); ++It) {
    if (StructType *Struct = It.getStructTypeOrNull()) {
      uint64_t Field = cast<ConstantInt>(It.getOperand())->getZExtValue();
      Terms.push_back({ConstantInt::get(
          Type::getInt64Ty(Address.getContext()),
          Layout.getStructLayout(Struct)->getElementOffset(Field))});
    } else {
      Terms.push_back(
          {It.getOperand(),
           static_cast<int64_t>(It.getSequentialElementStride(Layout))});
    }
  }
  return Terms;
}

SmallVector<Term, 2> LaneAnalysis::terms(Instruction &I) const {
  if (!fitsLinear(&I) || !all_of(I.operand_values(), fitsLinear))
    return {};
  if (auto *Address = dyn_cast<GetElementPtrInst>(&I))
    return addressTerms(*Address);
  Value *A = nullptr;
  Value *B = nullptr;
  const APInt *C = nullptr;
  if (match(&I, m_AddLike(m_Value(A), m_Value(B))))
    return {{A}, {B}};
  if (match(&I, m_Sub(m_Value(A), m_Value(B))))
    return {{A}, {B, -1}};
  if (match(&I, m_c_Mul(m_Value(A), m_APInt(C))))
    return {{A, C->getSExtValue()}};
  if (match(&I, m_Shl(m_Value(A), m_APInt(C))) && C->ult(63))
    return {{A, int64_t{1} << C->getZExtValue()}};
  if (match(&I, m_Mul(m_Value(A), m_Value(B))) &&
      (isUniform(A) || isUniform(B)))
    return {isUniform(B) ? Term{A, 1, B} : Term{B, 1, A}};
  if (match(&I, m_Trunc(m_Value(A))) || match(&I, m_SExtLike(m_Value(A))))
    return {{A}};
  return {};
}

LaneUniformity LaneAnalysis::ofSum(Instruction &I) const {
  SmallVector<Term, 2> Terms = terms(I);
  bool Exact = true;
  for (const Term &T : Terms) {
    LaneUniformity Operand = (*this)[T.Operand];
    if (Operand.Is == LaneUniformity::Varying)
      return Varying;
    Exact &= Operand.Exact;
  }
  bool Extends = isa<SExtInst, ZExtInst, GetElementPtrInst>(I);
  if (Terms.empty() || (Extends && !Exact))
    return Varying;
  return {LaneUniformity::Linear,
          sumStrides(Terms, [&](Value *V) { return (*this)[V].Stride; }),
          !isNarrow(&I) || (Exact && keepsSign(I))};
}

LaneUniformity LaneAnalysis::ofPhi(PHINode &Phi) const {
  std::optional<LaneUniformity> Result;
  if (Known.contains(&Phi))
    Result = (*this)[&Phi];
  for (Value *Incoming : Phi.incoming_values()) {
    // Assume the best of a back edge until it has been seen.
    if (isa<Instruction>(Incoming) && !Known.contains(Incoming))
      continue;
    LaneUniformity Next = (*this)[Incoming];
    Result = meet(Result.value_or(Next), Next);
  }
  return Result.value_or(Varying);
}

/// Whether running I once is as good as running it for each of several lanes
/// that have the same operands.
static bool isIdempotent(const Instruction &I) {
  if (auto *Store = dyn_cast<StoreInst>(&I))
    return Store->isSimple();
  return !I.mayWriteToMemory() || isa<NoAliasScopeDeclInst>(I) ||
         match(&I, m_Intrinsic<Intrinsic::prefetch>());
}

LaneUniformity LaneAnalysis::infer(Instruction &I,
                                   const Schedule &Order) const {
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return Order.isJoin(I.getParent()) ? Varying : ofPhi(*Phi);
  if (all_of(I.operand_values(), [&](Value *V) { return isUniform(V); }))
    return isIdempotent(I) ? LaneUniformity() : Varying;
  return ofSum(I);
}

bool LaneAnalysis::diverges(BasicBlock *B) const {
  return !isUniform(B->getTerminator());
}

LaneAnalysis::LaneAnalysis(Function &F, Schedule &Order) {
  Known[F.getArg(0)] = {LaneUniformity::Linear, 1, true};
  for (bool Changed = true; Changed;) {
    Changed = false;
    Order.update([&](BasicBlock *B) { return diverges(B); });
    for (BasicBlock *B : Order.order())
      for (Instruction &I : *B) {
        LaneUniformity New = infer(I, Order);
        auto [Entry, IsFirst] = Known.try_emplace(&I, New);
        Changed |= IsFirst || Entry->second != New;
        Entry->second = New;
      }
  }
}

std::optional<int64_t> LaneAnalysis::likelyStride(Value *V,
                                                  unsigned Depth) const {
  constexpr unsigned MaxDepth = 10;
  if ((*this)[V].Is != LaneUniformity::Varying || Depth == MaxDepth)
    return (*this)[V].Stride;
  auto &I = cast<Instruction>(*V);
  auto StrideOf = [&](Value *Operand) {
    return likelyStride(Operand, Depth + 1);
  };
  if (SmallVector<Term, 2> Terms = terms(I); !Terms.empty())
    return sumStrides(Terms, StrideOf);
  if (isa<ZExtInst>(I) || match(&I, m_IRem(m_Value(), m_Value())))
    return StrideOf(I.getOperand(0));
  if (!isa<SelectInst, PHINode, MinMaxIntrinsic>(I) &&
      I.getOpcode() != Instruction::And)
    return std::nullopt;
  for (Value *Choice : drop_begin(I.operand_values(), isa<SelectInst>(I)))
    if (!isUniform(Choice))
      return StrideOf(Choice);
  return std::nullopt;
}

} // namespace accel::widen
