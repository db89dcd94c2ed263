// Finds induction variables and the trip count.

#include "reader/Count.h"

#include "reader/Calls.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace accel::reader {

Value *advance(IRBuilderBase &B, Value *Start, Value *Step, Value *Times,
               bool NeverWraps) {
  Value *Distance = B.CreateMul(Times, Step, "", false, NeverWraps);
  if (Start->getType()->isPointerTy())
    return B.CreatePtrAdd(Start, Distance);
  Value *Wide = B.CreateAdd(B.CreateIntCast(Start, B.getInt64Ty(), NeverWraps),
                            Distance, "", false, NeverWraps);
  return B.CreateTrunc(Wide, Start->getType(), "", false, NeverWraps);
}

bool neverWraps(const Value *Counter, const Value *Next) {
  const auto *Increment = dyn_cast<AddOperator>(Next);
  return Increment && Increment->hasNoSignedWrap() &&
         is_contained(Increment->operands(), Counter);
}

/// \p Narrow recomputed in 64 bits, or null if it involves no counter.
static Value *widen(IRBuilderBase &B, Value *Narrow, unsigned Depth = 0) {
  constexpr unsigned MostDepth = 8;
  if (auto *Counter = dyn_cast<TruncInst>(Narrow))
    return Counter->hasNoSignedWrap() && Counter->getSrcTy()->isIntegerTy(64)
               ? Counter->getOperand(0)
               : nullptr;
  auto *Step = dyn_cast<BinaryOperator>(Narrow);
  if (!Step || !isa<OverflowingBinaryOperator>(Step) ||
      !Step->hasNoSignedWrap() || Depth == MostDepth)
    return nullptr;
  std::array Sides = {widen(B, Step->getOperand(0), Depth + 1),
                      widen(B, Step->getOperand(1), Depth + 1)};
  if (!Sides[0] && !Sides[1])
    return nullptr;
  for (auto [Side, Operand] : zip(Sides, Step->operands()))
    Side = Side ? Side : B.CreateSExt(Operand, B.getInt64Ty());
  return B.Insert(
      BinaryOperator::CreateNSW(Step->getOpcode(), Sides[0], Sides[1]));
}

void widenSubscripts(Function &Body) {
  for (Instruction &I : instructions(Body))
    if (I.getType()->isIntegerTy(64) &&
        (isa<SExtInst>(I) || (isa<ZExtInst>(I) && I.hasNonNeg()))) {
      IRBuilder<> B(&I);
      if (Value *Wide = widen(B, I.getOperand(0)))
        I.replaceAllUsesWith(Wide);
    }
}

Value *Induction::after(IRBuilderBase &B, Value *Done) const {
  return advance(B, Of.Initial, Step, Done, /*NeverWraps=*/false);
}

std::vector<Induction> replaceInductions(Iteration &Loop, Cells &Memory) {
  std::vector<Induction> Found;
  {
    FunctionAnalyses Known(Loop.body());
    ScalarEvolution &SE = Known.Evolution;
    Forms Linear(Loop, Known);
    for (Cell &Kept : Memory.All) {
      if (!Kept.Out || !SE.isSCEVable(Kept.Initial->getType()) ||
          Kept.Bytes > 8)
        continue;
      const SCEV *Step = SE.getMinusSCEV(
          SE.getSCEVAtScope(Loop.finish()->getOperand(*Kept.Out), nullptr),
          SE.getSCEV(Loop.argument(Kept.In)));
      if (!Linear.isInvariant(Step))
        continue;
      Found.push_back({Kept, Linear.onHost(Linear.constant(Step)[0])});
      Kept.Out.reset();
    }
  }
  for (const auto &[Of, Step] : Found) {
    Argument *Start = Loop.argument(Of.In);
    Use &Result = Loop.finish()->getOperandUse(*Of.Out);
    const bool NeverWraps = neverWraps(Start, Result);
    Result = PoisonValue::get(Start->getType());
    SmallVector<Use *> Uses(make_pointer_range(Start->uses()));
    IRBuilder<> B(&Loop.body().getEntryBlock().front());
    // Extend the start in the entry function. If LLVM saw the extension, it
    // would narrow the sum and forget that it does not wrap.
    Value *Wide = Start;
    if (NeverWraps && Of.Bytes < 8)
      Wide =
          Loop.addInput({Loop.Host.CreateSExt(Of.Initial, B.getInt64Ty()), ""});
    Value *Now =
        advance(B, Wide, isa<Constant>(Step) ? Step : Loop.addInput({Step, ""}),
                Loop.number(), NeverWraps);
    Now = B.CreateTrunc(Now, Start->getType(), "", false, NeverWraps);
    for (Use *U : Uses)
      *U = Now;
    Loop.input(Start).IsCarried = false;
  }
  widenSubscripts(Loop.body());
  Loop.simplify();
  return Found;
}

static accel_comparison codeOf(CmpInst::Predicate Predicate) {
  return Predicate == CmpInst::ICMP_EQ   ? ACCEL_COMPARE_EQUAL
         : Predicate == CmpInst::ICMP_NE ? ACCEL_COMPARE_NOT_EQUAL
         : ICmpInst::isLT(Predicate)     ? ACCEL_COMPARE_LESS
                                         : ACCEL_COMPARE_LESS_EQUAL;
}

namespace {
/// An exit test that is linear in the iteration's number, as values of the
/// entry function.
struct Bound {
  CmpInst::Predicate Predicate;
  unsigned Bits;
  /// The start and the step of each side.
  std::array<Value *, 4> Terms;
  /// Whether the loop ends when it fails, and has done nothing else.
  bool IsCondition;

  Value *count(BodyBuilder &B) const {
    auto Count = [&](bool IsSigned) {
      return B.call("accel_count", B.getInt64Ty(),
                    {B.getInt64(codeOf(Predicate)), B.getInt64(Bits),
                     B.getInt64(IsSigned), Terms[0], Terms[1], Terms[2],
                     Terms[3]});
    };
    // An equality is valid for signed and unsigned operands alike, so take the
    // longer count.
    return ICmpInst::isEquality(Predicate)
               ? B.CreateBinaryIntrinsic(Intrinsic::smax, Count(true),
                                         Count(false))
               : Count(ICmpInst::isSigned(Predicate));
  }

  Value *failsAt(BodyBuilder &B, Value *Number) const {
    auto Side = [&](Value *Start, Value *Step) {
      return B.CreateTrunc(advance(B, Start, Step, Number, false),
                           B.getIntNTy(Bits));
    };
    return B.CreateNot(B.CreateICmp(Predicate, Side(Terms[0], Terms[1]),
                                    Side(Terms[2], Terms[3])));
  }
};
} // namespace

/// Whether \p Branch, which leaves to \p Exit, is the loop's own condition.
static bool isCondition(BranchInst &Branch, const BasicBlock &Exit) {
  return Branch.getParent()->isEntryBlock() &&
         cast<Constant>(Exit.front().getOperand(0))->isOneValue() &&
         none_of(*Branch.getParent(), [](Instruction &I) {
           return isOpaque(I) || any_of(pointersOf(I), [](const Use *Pointer) {
                    return Targets(*Pointer).MayBeShared;
                  });
         });
}

Count countIterations(Iteration &Loop) {
  BodyBuilder &B = Loop.Host;
  Count Result = {B.getInt64(ACCEL_MOST_ITERATIONS), B.getFalse()};
  SmallVector<Bound> Bounds;
  SmallVector<std::pair<Value *, bool>> Passed;
  bool Steps = false;
  {
    FunctionAnalyses Known(Loop.body());
    Forms Linear(Loop, Known);
    for (const DomTreeNode *Node = Known.Dominators[Loop.finish()->getParent()];
         Node; Node = Node->getIDom()) {
      BasicBlock &Block = *Node->getBlock();
      auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
      if (!Branch || Branch->isUnconditional() ||
          Known.Loops.getLoopFor(&Block))
        continue;
      const bool Stays = !leaves(*Branch->getSuccessor(0));
      const BasicBlock &Exit = *Branch->getSuccessor(Stays);
      if (!leaves(Exit))
        continue;
      for (auto [Test, Outcome] : conjunctsOf(Branch->getCondition(), Stays)) {
        std::optional<Comparison> Found = Linear.compare(Test, Outcome, Block);
        if (!Found)
          continue;
        Steps |=
            Forms::countersOf(Linear.sum(Found->Left, Found->Right, -1)) != 0;
        Bounds.push_back(
            {Found->Predicate,
             Found->Bits,
             {Linear.onHost(Found->Left[0]), Linear.onHost(Found->Left[1]),
              Linear.onHost(Found->Right[0]), Linear.onHost(Found->Right[1])},
             isCondition(*Branch, Exit)});
        for (const auto &[Value, Least, Greatest] : Found->Required)
          Result.Provisos.push_back({Linear.onHost(Value[0]),
                                     Linear.onHost(Value[1]), Least, Greatest});
        Loop.MayResume |= !Bounds.back().IsCondition;
        Passed.emplace_back(Test, Outcome);
      }
    }
  }
  if (!Steps)
    throw Sequential("its number of iterations is not known when it starts");

  for (const Bound &Test : Bounds)
    Result.Iterations = B.CreateBinaryIntrinsic(
        Intrinsic::smin, Result.Iterations, Test.count(B));
  for (const Bound &Test : Bounds)
    if (Test.IsCondition)
      Result.IsWhole =
          B.CreateOr(Test.failsAt(B, Result.Iterations), Result.IsWhole);
  for (auto [Test, Outcome] : Passed)
    Test->replaceAllUsesWith(B.getInt1(Outcome));
  Loop.simplify();
  Loop.MayResume |= !placeholders(Loop.body(), Placeholder::Leave).empty();
  return Result;
}

} // namespace accel::reader
