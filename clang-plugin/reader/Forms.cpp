// An iteration's integers and addresses, as linear functions of the counters of
// the loops around them.

#include "reader/Forms.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace accel::reader {

FunctionAnalyses::FunctionAnalyses(Function &F)
    : Dominators(F), PostDominators(F), Loops(Dominators), Assumptions(F),
      LibraryFunctions(F.getParent()->getTargetTriple()),
      Library(LibraryFunctions),
      Evolution(F, Library, Assumptions, Dominators, Loops) {}

bool Forms::isInvariant(const SCEV *Value) const {
  return !isa<SCEVCouldNotCompute>(Value) &&
         !SCEVExprContains(Value, [&](const SCEV *Part) {
           const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
           return isa<SCEVAddRecExpr>(Part) ||
                  (Leaf && !Loop.isInvariant(Leaf->getValue()));
         });
}

Value *Forms::expand(const SCEV *Value, Instruction *Where) {
  return SCEVExpander(Known.Evolution, "", /*PreserveLCSSA=*/false)
      .expandCodeFor(Value, Value->getType(), Where);
}

Value *Forms::onHost(const SCEV *Invariant) {
  // Expand at the very start, where the expander has no instruction to reuse.
  return Loop.onHost(expand(Invariant, &Loop.body().getEntryBlock().front()));
}

Form Forms::constant(const SCEV *Invariant) const {
  ScalarEvolution &SE = Known.Evolution;
  Type *Word = Loop.Host.getInt64Ty();
  Form Result;
  Result.fill(SE.getZero(Word));
  Result[0] = Invariant->getType()->isPointerTy()
                  ? SE.getPtrToIntExpr(Invariant, Word)
                  : SE.getTruncateOrSignExtend(Invariant, Word);
  return Result;
}

Form Forms::constant(int64_t Number) const {
  return constant(Known.Evolution.getSCEV(Loop.Host.getInt64(Number)));
}

Form Forms::scaled(const Form &Value, const SCEV *Factor) const {
  Form Result = Value;
  for (const SCEV *&Term : Result)
    Term = Known.Evolution.getMulExpr(Term, Factor);
  return Result;
}

Form Forms::sum(const Form &Left, const Form &Right, int64_t Sign) const {
  Form Result = scaled(Right, constant(Sign)[0]);
  for (auto [Term, Other] : zip(Result, Left))
    Term = Known.Evolution.getAddExpr(Term, Other);
  return Result;
}

unsigned Forms::countersOf(const Form &Value) {
  unsigned Used = 0;
  for (auto [Depth, Factor] : enumerate(drop_begin(Value)))
    Used |= unsigned(!Factor->isZero()) << Depth;
  return Used;
}

Limit Forms::rangeOf(const Form &Value, unsigned Bits, bool IsSigned) {
  return {Value, IsSigned ? minIntN(Bits) : 0,
          maxIntN(IsSigned || Bits == 64 ? Bits : Bits + 1)};
}

std::optional<Form> Forms::linear(const SCEV *Value, const BasicBlock &Block,
                                  Limits &Required) {
  ScalarEvolution &SE = Known.Evolution;
  if (SE.getTypeSizeInBits(Value->getType()) > 64)
    return std::nullopt;
  if (isInvariant(Value))
    return constant(Value);
  if (const auto *Leaf = dyn_cast<SCEVUnknown>(Value)) {
    if (Leaf->getValue() != Loop.number())
      return std::nullopt;
    Form Number = constant(1);
    std::swap(Number[0], Number[1]);
    return Number;
  }
  if (!isa<SCEVCastExpr, SCEVAddExpr, SCEVMulExpr, SCEVAddRecExpr>(Value))
    return std::nullopt;

  SmallVector<Form, 4> Parts;
  for (const SCEV *Operand : Value->operands())
    if (std::optional<Form> Part = linear(Operand, Block, Required))
      Parts.push_back(*Part);
    else
      return std::nullopt;
  Form Result = Parts.front();
  if (isa<SCEVSignExtendExpr, SCEVZeroExtendExpr>(Value)) {
    // SCEV also writes `k & 1` and `k % 4` as extensions. Unlike a narrow
    // counter, those are meant to wrap.
    const unsigned Bits = SE.getTypeSizeInBits(Value->operands()[0]->getType());
    if (Bits < 32 && !SCEVExprContains(
                         Value,
                         [&](const SCEV *Part) {
                           return isa<SCEVUnknown>(Part) &&
                                  Part->getType()->isIntegerTy(Bits);
                         }))
      return std::nullopt;
    Required.push_back(rangeOf(Result, Bits, isa<SCEVSignExtendExpr>(Value)));
  }
  if (const auto *Steps = dyn_cast<SCEVAddRecExpr>(Value)) {
    const unsigned Depth = Steps->getLoop()->getLoopDepth();
    if (!Steps->isAffine() || !Steps->getLoop()->contains(&Block) ||
        Depth >= ACCEL_MOST_COUNTERS || countersOf(Parts[1]))
      return std::nullopt;
    Result[1 + Depth] = Parts[1][0];
    return Result;
  }
  for (Form Next : drop_begin(Parts)) {
    if (isa<SCEVAddExpr>(Value)) {
      Result = sum(Result, Next);
      continue;
    }
    if (countersOf(Next))
      std::swap(Result, Next);
    if (countersOf(Next))
      return std::nullopt;
    Result = scaled(Result, Next[0]);
  }
  return Result;
}

std::optional<Comparison> Forms::compare(Value *Test, bool Outcome,
                                         const BasicBlock &Block) {
  ScalarEvolution &SE = Known.Evolution;
  if (isa<Argument>(Test) && Loop.isInvariant(Test))
    return Comparison{Outcome ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ,
                      constant(SE.getZeroExtendExpr(SE.getSCEV(Test),
                                                    Loop.Host.getInt64Ty())),
                      constant(int64_t(0)), 64};
  auto *Compared = dyn_cast<ICmpInst>(Test);
  if (!Compared || !SE.isSCEVable(Compared->getOperand(0)->getType()))
    return std::nullopt;
  Limits Required;
  std::optional<Form> Left = linear(SE.getSCEV(Compared->getOperand(0)), Block,
                                    Required),
                      Right = linear(SE.getSCEV(Compared->getOperand(1)), Block,
                                     Required);
  if (!Left || !Right)
    return std::nullopt;
  CmpInst::Predicate Predicate =
      Outcome ? Compared->getPredicate() : Compared->getInversePredicate();
  if (ICmpInst::isGT(Predicate) || ICmpInst::isGE(Predicate)) {
    std::swap(Left, Right);
    Predicate = CmpInst::getSwappedPredicate(Predicate);
  }
  return Comparison{
      Predicate, *Left, *Right,
      unsigned(SE.getTypeSizeInBits(Compared->getOperand(0)->getType())),
      Required};
}

SmallVector<std::pair<Value *, bool>, 2> conjunctsOf(Value *Condition,
                                                     bool Outcome) {
  Value *Left = nullptr, *Right = nullptr;
  if (match(Condition, m_Not(m_Value(Left))))
    return conjunctsOf(Left, !Outcome);
  if (Outcome ? !match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right)))
              : !match(Condition, m_LogicalOr(m_Value(Left), m_Value(Right))))
    return {{Condition, Outcome}};
  auto Both = conjunctsOf(Left, Outcome);
  append_range(Both, conjunctsOf(Right, Outcome));
  return Both;
}

} // namespace accel::reader
