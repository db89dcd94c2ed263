// Lowers the range tests of speculative statements.

#include "emit/statements/Speculation.h"
#include "Marker.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace accel {

/// Marks the loads and stores of the flag.
static constexpr const char *FlagAccess = "accel.abandon";

static bool isRangeTest(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledOperand()->getName() == marker::WithinFunction;
}

/// Whether a wrong value in the memory at \p Pointer could make the function
/// fault or hang.
static bool steersExecution(const Argument &Pointer) {
  // Each value is paired with whether it may be wrong. Addresses derived from
  // Pointer are right, and what is loaded from them may be wrong.
  using Reached = PointerIntPair<const Value *, 1, bool>;
  SmallSetVector<Reached, 16> Work;
  Work.insert({&Pointer, /*IsWrong=*/false});
  for (size_t Next = 0; Next < Work.size(); ++Next) {
    auto [Current, IsWrong] = Work[Next];
    for (const Use &U : Current->uses()) {
      const auto &I = *cast<Instruction>(U.getUser());
      if (isRangeTest(I))
        continue;
      if (const auto *Store = dyn_cast<StoreInst>(&I)) {
        // A wrong value that is stored in a local is not tracked further, so
        // assume the worst.
        bool IsAddress = U.getOperandNo() == Store->getPointerOperandIndex();
        if (IsAddress ? IsWrong
                      : !isa<Argument>(
                            Store->getPointerOperand()->stripInBoundsOffsets()))
          return true;
      } else if (isa<LoadInst>(I) && !IsWrong) {
        Work.insert({&I, /*IsWrong=*/true});
      } else if (I.mayReadOrWriteMemory() || I.isTerminator() ||
                 I.isIntDivRem()) {
        return true;
      } else {
        Work.insert({&I, IsWrong});
      }
    }
  }
  return false;
}

static bool mayBeMisled(const Function &Body, const Statement &Stmt,
                        const Region &Input) {
  const size_t Operands = Body.arg_size() - Stmt.References.size();
  for (auto [Position, Ref] : enumerate(Stmt.References))
    if (Ref.Reads && isEverWritten(Input, Ref.Array) &&
        steersExecution(*Body.getArg(Operands + Position)))
      return true;
  return false;
}

static Function *withPointerParameter(Function &Old) {
  SmallVector<Type *> Types(Old.getFunctionType()->params());
  Types.push_back(PointerType::getUnqual(Old.getContext()));
  Function *New =
      Function::Create(FunctionType::get(Old.getReturnType(), Types, false),
                       Old.getLinkage(), "", Old.getParent());
  New->copyAttributesFrom(&Old);
  New->takeName(&Old);
  New->splice(New->begin(), &Old);
  for (auto [From, To] : zip_first(Old.args(), New->args()))
    From.replaceAllUsesWith(&To);
  Old.eraseFromParent();
  return New;
}

void lowerSpeculation(Function &Body, const Statement &Stmt,
                      const Region &Input) {
  bool TestsFlag = mayBeMisled(Body, Stmt, Input);
  Function &F = *withPointerParameter(Body);
  LLVMContext &Context = F.getContext();
  Value *Flag = F.getArg(F.arg_size() - 1);
  MDNode *Mark = MDNode::get(Context, {});

  BasicBlock *Abandon = nullptr;
  auto AbandonIf = [&](Value *Condition, BasicBlock::iterator Before) {
    if (!Abandon) {
      IRBuilder<> B(Abandon = BasicBlock::Create(Context, "abandon", &F));
      B.CreateStore(B.getInt32(1), Flag)->setMetadata(FlagAccess, Mark);
      B.CreateRetVoid();
    }
    BasicBlock *Head = Before->getParent();
    BasicBlock *Tail = Head->splitBasicBlock(Before);
    Head->getTerminator()->eraseFromParent();
    IRBuilder<>(Head).CreateCondBr(
        Condition, Abandon, Tail,
        MDBuilder(Context).createUnlikelyBranchWeights());
  };

  for (Instruction *Test : to_vector(make_pointer_range(
           make_filter_range(instructions(F), isRangeTest)))) {
    IRBuilder<> B(Test);
    Value *Offset = Test->getOperand(0);
    AbandonIf(B.CreateOr(B.CreateICmpSLT(Offset, Test->getOperand(1)),
                         B.CreateICmpSGT(Offset, Test->getOperand(2))),
              Test->getIterator());
    Test->replaceAllUsesWith(Offset);
    Test->eraseFromParent();
  }
  if (!TestsFlag)
    return;
  BasicBlock::iterator Start = F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  IRBuilder<> B(&*Start);
  LoadInst *Abandoned = B.CreateLoad(B.getInt32Ty(), Flag);
  Abandoned->setMetadata(FlagAccess, Mark);
  AbandonIf(B.CreateIsNotNull(Abandoned), Start);
}

void shareAbandonFlag(Module &Statements) {
  for (Function &F : Statements)
    for (Instruction &I : instructions(F)) {
      if (!I.hasMetadata(FlagAccess))
        continue;
      if (auto *Load = dyn_cast<LoadInst>(&I))
        Load->setVolatile(true);
      else
        cast<StoreInst>(I).setVolatile(true);
    }
}

} // namespace accel
