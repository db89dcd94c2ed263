// The linear conditions under which each block of an iteration runs.

#include "reader/Guards.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace accel::reader {

/// Whether only its header's test ends \p L, rare paths aside.
static bool runsToItsEnd(const llvm::Loop &L) {
  SmallVector<llvm::Loop::Edge> Exits;
  L.getExitEdges(Exits);
  return all_of(Exits, [&](const llvm::Loop::Edge &Exit) {
    return Exit.first == L.getHeader() || leaves(*Exit.second);
  });
}

/// Adds guards for \p Test, and returns whether they are exact. \p Ends is the
/// loop that ends if the test fails, or null.
bool Guards::narrow(Context &Where, const Comparison &Test,
                    const llvm::Loop *Ends) {
  Form Gap = Linear.sum(Test.Right, Test.Left, -1);
  const unsigned Depth = Ends ? Ends->getLoopDepth() : 0;
  const bool Bounds = Ends && Forms::countersOf(Gap) >> Depth & 1;
  Limits Required = Test.Required;
  for (const Form &Side : {Test.Left, Test.Right})
    Required.push_back(
        Forms::rangeOf(Side, Test.Bits, !ICmpInst::isUnsigned(Test.Predicate)));
  auto Add = [&](accel_guard_kind Kind, const Form &Value) {
    All.push_back({Where.Innermost, Kind, Depth, Value, Required});
    Where.Innermost = std::ssize(All) - 1;
    Where.Bounded |= unsigned(Kind == ACCEL_GUARD_LOOP) << Depth;
  };

  if (Test.Predicate == CmpInst::ICMP_EQ) {
    Add(ACCEL_GUARD_NONNEGATIVE, Gap);
    Add(ACCEL_GUARD_NONNEGATIVE, Linear.sum(Test.Left, Test.Right, -1));
    return !Ends;
  }
  if (Test.Predicate == CmpInst::ICMP_NE) {
    // `p != end` is `p < end` if p starts below and cannot step over.
    const auto *Step =
        Bounds ? dyn_cast<SCEVConstant>(Gap[1 + Depth]) : nullptr;
    if (!Step || !(Step->getAPInt().abs().isOne() ||
                   (Test.Bits == 64 && Ends->getExitingBlock()))) {
      Add(ACCEL_GUARD_NONZERO, Gap);
      return !Ends;
    }
    if (Step->getAPInt().isStrictlyPositive())
      Gap = Linear.sum(Test.Left, Test.Right, -1);
    Form AtStart = Gap;
    AtStart[1 + Depth] = Linear.constant(int64_t(0))[0];
    Required.push_back(Forms::rangeOf(AtStart, 64, /*IsSigned=*/false));
  }
  if (!ICmpInst::isLE(Test.Predicate))
    Gap = Linear.sum(Gap, Linear.constant(1), -1);
  Add(Bounds ? ACCEL_GUARD_LOOP : ACCEL_GUARD_NONNEGATIVE, Gap);
  return Bounds || !Ends;
}

Guards::Context Guards::compute(const BasicBlock &Block) {
  const DomTreeNode *Above = Known.Dominators[&Block]->getIDom();
  if (!Above)
    return {};
  const BasicBlock *Head = Above->getBlock();
  // After a loop, drop the guards from inside it: they are about its counter,
  // which the next loop at that depth reuses.
  const llvm::Loop *Left = nullptr;
  for (const llvm::Loop *L = Known.Loops.getLoopFor(Head);
       L && !L->contains(&Block); L = L->getParentLoop())
    Left = L;
  if (Left)
    Head = Left->getHeader();
  const bool IsNext =
      !Left && is_contained(successors(Head), &Block) &&
      Known.Dominators.dominates(BasicBlockEdge(Head, &Block), &Block);
  Context Where = IsNext ? onEdge(*Head, Block) : of(*Head);
  const llvm::Loop *Around = Known.Loops.getLoopFor(&Block);
  Where.IsCertain &= (IsNext || Known.PostDominators.dominates(&Block, Head)) &&
                     (!Around || runsToItsEnd(*Around));
  return Where;
}

Guards::Context Guards::onEdge(const BasicBlock &From, const BasicBlock &To) {
  Context Where = of(From);
  const auto *Branch = dyn_cast<BranchInst>(From.getTerminator());
  if (!Branch || Branch->isUnconditional() || all_equal(Branch->successors())) {
    Where.IsCertain &= Branch != nullptr;
    return Where;
  }
  const llvm::Loop *Around = Known.Loops.getLoopFor(&From);
  const bool Outcome = Branch->getSuccessor(0) == &To;
  const BasicBlock &Other = *Branch->getSuccessor(Outcome);
  // A test that some iterations skip cannot bound the counter.
  const bool Ends = Around && Around->contains(&To) &&
                    !Around->contains(&Other) && Around->getLoopLatch() &&
                    Known.Dominators.dominates(&From, Around->getLoopLatch());
  bool IsExact = true;
  for (auto [Test, Holds] : conjunctsOf(Branch->getCondition(), Outcome)) {
    std::optional<Comparison> Found = Linear.compare(Test, Holds, From);
    IsExact &= Found && narrow(Where, *Found, Ends ? Around : nullptr);
  }
  Where.IsCertain &= IsExact || leaves(Other);
  return Where;
}

Guards::Context Guards::of(const BasicBlock &Block) {
  if (auto Old = Contexts.find(&Block); Old != Contexts.end())
    return Old->second;
  const Context Found = compute(Block);
  return Contexts[&Block] = Found;
}

} // namespace accel::reader
