// Builds the scan, the trace and the search for rare paths.

#include "reader/Scans.h"
#include "reader/Calls.h"
#include "reader/Forms.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace accel::reader {

/// The least or the greatest that \p Value is in \p L, or null.
static const SCEV *extremeIn(const llvm::Loop &L, Value *Value, bool IsLeast,
                             ScalarEvolution &SE) {
  const SCEV *Evolved = SE.getSCEV(Value),
             *Count = SE.getBackedgeTakenCount(&L);
  if (SE.isLoopInvariant(Evolved, &L))
    return Evolved;
  const auto *Steps = dyn_cast<SCEVAddRecExpr>(Evolved);
  if (!Steps || Steps->getLoop() != &L || !Steps->isAffine() ||
      isa<SCEVCouldNotCompute>(Count))
    return nullptr;
  const SCEV *Last = Steps->evaluateAtIteration(Count, SE);
  return IsLeast ? SE.getSMinExpr(Steps->getStart(), Last)
                 : SE.getSMaxExpr(Steps->getStart(), Last);
}

/// Hoists \p Record out of \p L, if its values are affine there.
static bool hoistRecord(CallInst &Record, const llvm::Loop &L,
                        FunctionAnalyses &Known) {
  ScalarEvolution &SE = Known.Evolution;
  if (!L.getLoopPreheader() || L.getExitingBlock() != L.getLoopLatch() ||
      !Known.Dominators.dominates(Record.getParent(), L.getLoopLatch()))
    return false;
  Instruction *Before = L.getLoopPreheader()->getTerminator();
  SCEVExpander Expander(SE, "", /*PreserveLCSSA=*/false);
  const std::array Bounds = {extremeIn(L, Record.getOperand(1), true, SE),
                             extremeIn(L, Record.getOperand(2), false, SE)};
  if (!all_of(Bounds, [&](const SCEV *Bound) {
        return Bound && Expander.isSafeToExpandAt(Bound, Before);
      }))
    return false;
  for (auto [Index, Bound] : enumerate(Bounds))
    Record.setOperand(1 + Index,
                      Expander.expandCodeFor(Bound, nullptr, Before));
  Record.moveBefore(Before->getIterator());
  return true;
}

/// Whether all iterations of \p L record the same.
static bool repeatsItself(const llvm::Loop &L) {
  SetVector<const Instruction *> Varying;
  for (const PHINode &Phi : L.getHeader()->phis())
    Varying.insert(&Phi);
  for (size_t Next = 0; Next < Varying.size(); ++Next) {
    const Instruction *I = Varying[Next];
    if (!L.contains(I) || I->mayHaveSideEffects() ||
        (I->isTerminator() && I->getParent() != L.getLoopLatch()))
      return false;
    Varying.insert_range(map_range(I->users(), CastTo<Instruction>));
  }
  return L.getLoopLatch() && L.getExitingBlock() == L.getLoopLatch() &&
         all_of(L.blocks(), [](const BasicBlock *Block) {
           return none_of(*Block, [](const Instruction &I) {
             return I.mayWriteToMemory() &&
                    !isPlaceholder(&I, Placeholder::Record);
           });
         });
}

/// Removes a scan's inner loops where it can, so that it visits each row of a
/// table once rather than each element of the row.
static void condense(Function &Scan) {
  foldRarePaths(Scan);
  for (bool Changed = true; std::exchange(Changed, false);) {
    runOn(Scan,
          "adce,simplifycfg,instcombine<no-verify-fixpoint>,"
          "loop-mssa(loop-rotate,licm,simple-loop-unswitch,loop-deletion)");
    FunctionAnalyses Known(Scan);
    for (CallInst *Record : placeholders(Scan, Placeholder::Record))
      if (const llvm::Loop *L = Known.Loops.getLoopFor(Record->getParent()))
        Changed |= hoistRecord(*Record, *L, Known);
    for (const llvm::Loop *L : Known.Loops.getLoopsInPreorder())
      if (!Changed && repeatsItself(*L))
        if (auto *Latch =
                dyn_cast<BranchInst>(L->getLoopLatch()->getTerminator())) {
          Latch->setCondition(ConstantInt::getBool(
              Scan.getContext(), Latch->getSuccessor(0) != L->getHeader()));
          Changed = true;
        }
  }
}

namespace {
/// Builds a function whose first argument is the frame.
class ScanBuilder : public BodyBuilder {
public:
  ScanBuilder(Iteration &Loop, Frame &Inputs, const Twine &Name, Type *Result,
              ArrayRef<Type *> Parameters)
      : ScanBuilder(
            Loop, Inputs,
            *createFunctionLike(Loop.body(), Name, Result, Parameters)) {}

  /// Inlines \p Part for the iteration \p Number, and erases it.
  void iterate(Function &Part, Value *Number) {
    IRBuilder<> Start(&F.getEntryBlock(), F.getEntryBlock().begin());
    inlineAndErase(*this, Part, [&](Argument &Parameter) {
      return Parameter.getArgNo() ? Inputs.load(Start, F.getArg(0),
                                                Loop.input(&Parameter).OnHost)
                                  : Number;
    });
  }
  /// The same for each number from the second argument up to the third.
  void iterateAll(Function &Part, function_ref<void(Value *)> After = {}) {
    loop("number", F.getArg(1), F.getArg(2), getInt64(1),
         plan::For::Hint::Optimize, [&](Value *Number) {
           iterate(Part, Number);
           if (After)
             After(Number);
         });
  }
  Function *finish() {
    runOn(F, "sroa,simplifycfg");
    return &F;
  }

  Function &F;

private:
  ScanBuilder(Iteration &Loop, Frame &Inputs, Function &F)
      : BodyBuilder(F), F(F), Loop(Loop), Inputs(Inputs) {}

  Iteration &Loop;
  Frame &Inputs;
};
} // namespace

Function *buildScan(Iteration &Loop, Frame &Inputs, const Slice &Recording,
                    int64_t Count) {
  Type *Word = Loop.Host.getInt64Ty(), *Pointer = Loop.Host.getPtrTy();
  ScanBuilder B(Loop, Inputs, "accel.scan", Loop.Host.getVoidTy(),
                {Pointer, Word, Word, Pointer});
  Function &Part = *Recording.extract();
  condense(Part);
  B.iterateAll(Part);

  SmallVector<Value *> Bounds;
  for (int64_t Index = 0; Index < Count; ++Index)
    append_values(Bounds, B.getInt64(INT64_MAX), B.getInt64(INT64_MIN));
  for (CallInst *Record : placeholders(B.F, Placeholder::Record)) {
    const uint64_t Index =
        cast<ConstantInt>(Record->getOperand(0))->getZExtValue();
    for (bool IsGreatest : {false, true}) {
      // Reduce in the original narrow type, which gives more SIMD lanes.
      Value *Seen = Record->getOperand(1 + IsGreatest);
      const bool IsSigned = !isa<ZExtInst>(Seen);
      if (isa<SExtInst, ZExtInst>(Seen))
        Seen = cast<CastInst>(Seen)->getOperand(0);
      const Intrinsic::ID Extreme =
          IsGreatest ? IsSigned ? Intrinsic::smax : Intrinsic::umax
          : IsSigned ? Intrinsic::smin
                     : Intrinsic::umin;
      Type *Number = Seen->getType();
      IRBuilder<> At(&B.F.getEntryBlock().front());
      Value *Slot = At.CreateAlloca(Number);
      At.CreateStore(ConstantExpr::getIntrinsicIdentity(Extreme, Number), Slot);
      At.SetInsertPoint(Record);
      At.CreateStore(
          At.CreateBinaryIntrinsic(Extreme, At.CreateLoad(Number, Slot), Seen),
          Slot);
      Value *&Bound = Bounds[2 * Index + IsGreatest];
      Bound = B.CreateBinaryIntrinsic(
          IsGreatest ? Intrinsic::smax : Intrinsic::smin, Bound,
          B.CreateIntCast(B.CreateLoad(Number, Slot), Word, IsSigned));
    }
    Record->eraseFromParent();
  }
  for (auto [Index, Bound] : enumerate(Bounds))
    B.CreateStore(Bound, B.word(B.F.getArg(3), Index));
  B.CreateRetVoid();
  return B.finish();
}

Function *buildTrace(Iteration &Loop, Frame &Inputs, const Slice &Recording) {
  Type *Word = Loop.Host.getInt64Ty(), *Pointer = Loop.Host.getPtrTy();
  ScanBuilder B(Loop, Inputs, "accel.trace", Loop.Host.getVoidTy(),
                {Pointer, Word, Pointer});
  Function &Part = *Recording.extract();
  condense(Part);
  B.iterate(Part, B.F.getArg(1));
  B.CreateRetVoid();
  for (CallInst *Record : placeholders(B.F, Placeholder::Record)) {
    B.SetInsertPoint(Record);
    B.call("accel_trace_values", B.getVoidTy(),
           {B.F.getArg(2), Record->getOperand(0), Record->getOperand(1),
            Record->getOperand(2)});
    Record->eraseFromParent();
  }
  return B.finish();
}

Function *buildFind(Iteration &Loop, Frame &Inputs, const Slice &Leaving) {
  Type *Word = Loop.Host.getInt64Ty();
  ScanBuilder B(Loop, Inputs, "accel.find", Word,
                {Loop.Host.getPtrTy(), Word, Word});
  Value *Current = nullptr;
  B.iterateAll(*Leaving.extract(), [&](Value *Number) { Current = Number; });
  B.CreateRet(B.F.getArg(2));
  for (CallInst *Leave : placeholders(B.F, Placeholder::Leave)) {
    BasicBlock *Block = Leave->getParent();
    changeToUnreachable(Leave);
    Block->getTerminator()->eraseFromParent();
    IRBuilder<>(Block).CreateRet(Current);
  }
  return B.finish();
}

} // namespace accel::reader
