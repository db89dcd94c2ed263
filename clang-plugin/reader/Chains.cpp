// Classifies the recurrence of a cell.

#include "reader/Chains.h"
#include "reader/Forms.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace accel::reader {

/// The operands of a phi, or the arms of a select.
static iterator_range<Use *> armsOf(Value &Merge) {
  return drop_begin(cast<User>(Merge).operands(), isa<SelectInst>(Merge));
}

Chain::Chain(Argument &Old, Use &New) : Old(Old), New(New) {
  Members.insert(&Old);
  for (size_t Next = 0; Next < Members.size(); ++Next)
    for (Use &U : Members[Next]->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      if (&U == &New)
        continue;
      if (auto *Test = dyn_cast<CmpInst>(I))
        Tests.insert(Test);
      else if (I->getType() != Old.getType())
        IsClosed = false;
      else if (Members.insert(I) && !isa<PHINode, SelectInst>(I))
        Steps.push_back(I);
    }
  for (Value *Member : Members)
    if (isa<PHINode, SelectInst>(Member))
      for (Use &Arm : armsOf(*Member))
        if (!contains(Arm))
          Replacements.push_back(&Arm);
  IsClosed &= contains(New);
}

SmallVector<Value *, 2> Chain::replacements() const {
  SmallSetVector<Value *, 2> Distinct;
  for (const Use *Arm : Replacements)
    Distinct.insert(Arm->get());
  return Distinct.takeVector();
}

Value *Chain::buildWasReplaced() const {
  LLVMContext &Context = Old.getContext();
  DenseMap<Value *, Value *> Flags = {{&Old, ConstantInt::getFalse(Context)}};
  for (Value *Member : drop_begin(Members)) {
    Instruction *Flag = cast<Instruction>(Member)->clone();
    Flag->dropPoisonGeneratingAnnotations();
    if (isa<FPMathOperator>(Flag))
      Flag->copyFastMathFlags(FastMathFlags());
    Flag->mutateType(Type::getInt1Ty(Context));
    Flag->insertBefore(cast<Instruction>(Member)->getIterator());
    Flags[Member] = Flag;
  }
  for (Value *Member : drop_begin(Members))
    for (Use &Arm : armsOf(*Flags[Member]))
      Arm = Flags.lookup_or(Arm, ConstantInt::getTrue(Context));
  return Flags[New];
}

/// What \p Step does to its operand \p Taken.
static std::optional<Fold> foldOf(const Instruction &Step, unsigned Taken) {
  switch (Step.getOpcode()) {
  case Instruction::Sub:
  case Instruction::FSub:
    if (Taken != 0)
      return std::nullopt;
    [[fallthrough]];
  case Instruction::Add:
  case Instruction::FAdd:
    return Fold{Operator::Add};
  case Instruction::Mul:
  case Instruction::FMul:
    return Fold{Operator::Multiply};
  case Instruction::And:
    return Fold{Operator::BitAnd};
  case Instruction::Or:
    return Fold{Operator::BitOr};
  case Instruction::Xor:
    return Fold{Operator::BitXor};
  default:
    break;
  }
  if (const auto *Extreme = dyn_cast<MinMaxIntrinsic>(&Step))
    return Fold{ICmpInst::isLT(Extreme->getPredicate()) ? Operator::Min
                                                        : Operator::Max,
                Extreme->isSigned()};
  const auto *Call = dyn_cast<IntrinsicInst>(&Step);
  switch (Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::minnum:
    return Fold{Operator::MinNumber};
  case Intrinsic::maxnum:
    return Fold{Operator::MaxNumber};
  case Intrinsic::fma:
  case Intrinsic::fmuladd:
    return Taken == 2 ? std::optional(Fold{Operator::Add}) : std::nullopt;
  default:
    return std::nullopt;
  }
}

/// `Test ? Replacement : Kept`, where Test is `Replacement Op Kept`. Condition
/// may join it with tests that do not involve the chain.
struct Chain::Choice {
  CmpInst *Test;
  CmpInst::Predicate Op;
  Value *Condition;
};

std::optional<Chain::Choice> Chain::choiceAt(const Use &Replacement) const {
  Value *Condition = nullptr, *Kept = nullptr;
  bool Outcome = false;
  if (auto *Select = dyn_cast<SelectInst>(Replacement.getUser())) {
    Outcome = Replacement.getOperandNo() == 1;
    Condition = Select->getCondition();
    Kept = Outcome ? Select->getFalseValue() : Select->getTrueValue();
  } else {
    auto *Merge = cast<PHINode>(Replacement.getUser());
    BasicBlock *Then = Merge->getIncomingBlock(Replacement),
               *Head = Then->getSinglePredecessor();
    auto *Branch = Head ? dyn_cast<BranchInst>(Head->getTerminator()) : nullptr;
    if (!Branch || !Then->getSingleSuccessor() ||
        Merge->getBasicBlockIndex(Head) < 0)
      return std::nullopt;
    Outcome = Branch->getSuccessor(0) == Then;
    Condition = Branch->getCondition();
    Kept = Merge->getIncomingValueForBlock(Head);
  }
  std::optional<Choice> Found;
  for (auto [Part, Holds] : conjunctsOf(Condition, Outcome)) {
    auto *Test = dyn_cast<CmpInst>(Part);
    if (!Tests.contains(Test))
      continue;
    CmpInst::Predicate Op =
        Holds ? Test->getPredicate() : Test->getInversePredicate();
    const bool IsSwapped = Test->getOperand(0) == Kept;
    if (Found || Test->getOperand(IsSwapped) != Replacement ||
        Test->getOperand(!IsSwapped) != Kept ||
        (Test != Condition && !Test->hasOneUse()))
      return std::nullopt;
    Found = {Test, IsSwapped ? CmpInst::getSwappedPredicate(Op) : Op,
             Condition};
  }
  return Found;
}

static std::optional<Fold> foldOf(CmpInst::Predicate Op) {
  if (CmpInst::isIntPredicate(Op))
    return ICmpInst::isEquality(Op)
               ? std::nullopt
               : std::optional(Fold{ICmpInst::isLT(Op) || ICmpInst::isLE(Op)
                                        ? Operator::Min
                                        : Operator::Max,
                                    ICmpInst::isSigned(Op)});
  const bool IfLess = Op & CmpInst::FCMP_OLT,
             IfGreater = Op & CmpInst::FCMP_OGT;
  return IfLess == IfGreater
             ? std::nullopt
             : std::optional(Fold{IfLess ? Operator::Min : Operator::Max});
}

/// Whether the other values that \p Condition selects only flow to
/// accel.finish. Kernels compare against partial results, so the condition
/// differs from the original's, and must affect nothing else.
bool Chain::onlyRecordsBeside(Value &Condition) const {
  SetVector<Value *> Chosen;
  for (User *Consumer : Condition.users())
    if (auto *Branch = dyn_cast<BranchInst>(Consumer))
      for (BasicBlock *Next : Branch->successors())
        Chosen.insert_range(make_pointer_range(Next->phis()));
    else
      Chosen.insert(Consumer);
  Chosen.remove_if([&](Value *Picked) {
    auto *Merge = dyn_cast<PHINode>(Picked);
    return contains(Picked) || (Merge && Merge->hasConstantValue());
  });
  for (size_t Next = 0; Next < Chosen.size(); ++Next)
    for (Use &U : Chosen[Next]->uses()) {
      User *Flows = U.getUser();
      if (Flows == New.getUser())
        continue;
      if (!isa<PHINode, SelectInst>(Flows) || contains(Flows) ||
          (isa<SelectInst>(Flows) && U.getOperandNo() == 0))
        return false;
      Chosen.insert(Flows);
    }
  return true;
}

std::optional<Fold> Chain::fold() const {
  SmallVector<std::optional<Fold>> Folds;
  for (const Instruction *Step : Steps) {
    auto IsMember = [&](const Use &Operand) { return contains(Operand); };
    Folds.push_back(
        count_if(Step->operands(), IsMember) == 1
            ? foldOf(*Step, find_if(Step->operands(), IsMember)->getOperandNo())
            : std::nullopt);
  }
  // Each test must choose a replacement, and do nothing else to the chain.
  SmallDenseMap<const CmpInst *, const Use *> Chosen;
  for (const Use *Arm : Replacements) {
    std::optional<Choice> Made = choiceAt(*Arm);
    if (!Made || !Chosen.try_emplace(Made->Test, Arm).second ||
        !onlyRecordsBeside(*Made->Condition) ||
        any_of(Made->Condition->users(), [&](User *Other) {
          const auto *Merge = dyn_cast<PHINode>(Arm->getUser());
          return isa<SelectInst>(Other)
                     ? Other != Arm->getUser() && contains(Other)
                     : !Merge || Other != Merge->getIncomingBlock(*Arm)
                                              ->getSinglePredecessor()
                                              ->getTerminator();
        }))
      return std::nullopt;
    Folds.push_back(foldOf(Made->Op));
  }
  return IsClosed && Chosen.size() == Tests.size() && !Folds.empty() &&
                 all_equal(Folds)
             ? Folds.front()
             : std::nullopt;
}

bool Chain::isLoose() const {
  auto IsLoose = [](const Instruction *I) { return I->hasAllowReassoc(); };
  return all_of(Steps, IsLoose) && all_of(Tests, IsLoose);
}

bool Chain::keepsFirst() const {
  return fold() && Steps.empty() && all_of(Replacements, [&](const Use *Arm) {
           CmpInst::Predicate Op = choiceAt(*Arm)->Op;
           return CmpInst::isStrictPredicate(Op) && !CmpInst::isUnordered(Op);
         });
}

bool Chain::leads(const Chain &Other) const {
  SetVector<std::pair<Value *, Value *>> Pairs;
  Pairs.insert({New, Other.New});
  for (size_t Next = 0; Next < Pairs.size(); ++Next) {
    auto [Own, Led] = Pairs[Next];
    if (contains(Own) != Other.contains(Led) ||
        (Own == &Old) != (Led == &Other.Old))
      return false;
    if (Own == &Old || !contains(Own))
      continue;
    auto *OwnMerge = dyn_cast<PHINode>(Own), *LedMerge = dyn_cast<PHINode>(Led);
    auto *OwnSelect = dyn_cast<SelectInst>(Own),
         *LedSelect = dyn_cast<SelectInst>(Led);
    if (OwnMerge && LedMerge && OwnMerge->getParent() == LedMerge->getParent())
      for (BasicBlock *From : OwnMerge->blocks())
        Pairs.insert({OwnMerge->getIncomingValueForBlock(From),
                      LedMerge->getIncomingValueForBlock(From)});
    else if (OwnSelect && LedSelect &&
             OwnSelect->getCondition() == LedSelect->getCondition())
      for (auto [OwnArm, LedArm] : zip(armsOf(*Own), armsOf(*Led)))
        Pairs.insert({OwnArm, LedArm});
    else
      return false;
  }
  return true;
}

void Chain::allowAnyOrder() const {
  for (Value *Member : concat<Value *>(to_vector(drop_begin(Members)),
                                       to_vector_of<Value *>(Tests)))
    cast<Instruction>(Member)->dropPoisonGeneratingAnnotations();
}

void restoreSelects(Function &Body) {
  const DominatorTree Dominators(Body);
  for (Instruction &I : make_early_inc_range(instructions(Body))) {
    auto *Extreme = dyn_cast<MinMaxIntrinsic>(&I);
    if (!Extreme || isa<Constant>(Extreme->getLHS()))
      continue;
    for (User *Other : Extreme->getLHS()->users()) {
      auto *Test = dyn_cast<ICmpInst>(Other);
      if (!Test || Test->isEquality() ||
          Test->isSigned() != Extreme->isSigned() ||
          !is_contained(Test->operands(), Extreme->getRHS()) ||
          !Dominators.dominates(Test, Extreme))
        continue;
      const bool TakesRight = foldOf(Test->getPredicate())->Op !=
                              foldOf(Extreme->getPredicate())->Op;
      Extreme->replaceAllUsesWith(IRBuilder<>(Extreme).CreateSelect(
          Test, Test->getOperand(TakesRight), Test->getOperand(!TakesRight)));
      Extreme->eraseFromParent();
      break;
    }
  }
}

} // namespace accel::reader
