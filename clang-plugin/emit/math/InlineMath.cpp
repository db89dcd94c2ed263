// Inlining the math library's functions into kernels.
//
// A call costs a SIMD kernel all its vector registers. Inlining also lets
// `sin(x)` and `cos(x)` share their polynomials, and `erfc(x)` and `erfc(-x)`
// nearly everything.

#include "emit/math/InlineMath.h"
#include "emit/support/Pipeline.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace accel {

/// The instructions that inlining may add to a function. Unrolled loops can
/// hold hundreds of calls.
static constexpr unsigned InliningBudget = 1000;

/// Inlines the most deeply nested calls first, while the budget lasts. Those
/// with constant arguments fold away, and are free. Returns whether \p Caller
/// has any calls of \p Versions.
static bool inlineWithinBudget(Function &Caller,
                               ArrayRef<Function *> Versions) {
  LoopInfo Loops{DominatorTree(Caller)};
  std::multimap<unsigned, CallInst *, std::greater<>> Calls;
  for (Instruction &I : instructions(Caller))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && is_contained(Versions, Call->getCalledFunction()))
      Calls.emplace(Loops.getLoopDepth(I.getParent()), Call);
  unsigned Left = InliningBudget;
  for (CallInst *Call : make_second_range(Calls)) {
    unsigned Size = all_of(Call->args(), IsaPred<Constant>)
                        ? 0
                        : Call->getCalledFunction()->getInstructionCount();
    InlineFunctionInfo Info;
    if (Size <= Left && InlineFunction(*Call, Info).isSuccess())
      Left -= Size;
  }
  return !Calls.empty();
}

/// Whether \p A and \p B are the same computation up to signs, as are `x / 3`
/// and `x / -3`. Rounding is symmetric, so their magnitudes are then equal.
static bool haveSameMagnitude(Value *A, Value *B, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 3;
  for (Value **Operand : {&A, &B})
    if (Value *Negated = nullptr; match(*Operand, m_FNeg(m_Value(Negated))))
      *Operand = Negated;
  if (A == B)
    return true;
  if (const APFloat *X = nullptr, *Y = nullptr;
      match(A, m_APFloat(X)) && match(B, m_APFloat(Y)))
    return abs(*X).bitwiseIsEqual(abs(*Y));
  auto *First = dyn_cast<Instruction>(A), *Second = dyn_cast<Instruction>(B);
  if (!First || !Second || Depth == MaxDepth ||
      !First->isSameOperationAs(Second) ||
      !is_contained<unsigned>(
          {Instruction::FMul, Instruction::FDiv, Instruction::Select},
          First->getOpcode()))
    return false;
  return equal(
      First->operand_values(), Second->operand_values(),
      [&](Value *X, Value *Y) { return haveSameMagnitude(X, Y, Depth + 1); });
}

/// Most of the work of an odd or even function is on |x|. This merges the
/// `fabs` of `f(x)` and `f(-x)` where the negation has moved into a constant.
static void mergeMagnitudes(Function &F) {
  DominatorTree Dominators(F);
  SmallVector<Instruction *> Kept;
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : *Block) {
      if (!match(&I, m_FAbs(m_Value())))
        continue;
      auto *Same = find_if(Kept, [&](Instruction *Earlier) {
        return haveSameMagnitude(Earlier->getOperand(0), I.getOperand(0)) &&
               Dominators.dominates(Earlier, &I);
      });
      if (Same == Kept.end())
        Kept.push_back(&I);
      else
        I.replaceAllUsesWith(*Same);
    }
}

void inlineMath(ArrayRef<Function *> Callers, ArrayRef<Function *> Versions,
                TargetMachine &Machine) {
  SmallVector<Function *> Changed;
  for (Function *F : Callers)
    if (inlineWithinBudget(*F, Versions)) {
      mergeMagnitudes(*F);
      Changed.push_back(F);
    }
  runPasses(Changed, Machine,
            "early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
            "loop-mssa(licm)");
}

} // namespace accel
