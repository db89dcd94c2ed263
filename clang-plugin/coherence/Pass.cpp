// Keeps the host code of a file that has data directives coherent with devices.

#include "coherence/Pass.h"
#include "coherence/Loops.h"
#include "coherence/Residence.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace accel {

using namespace coherence;

namespace {

/// Inserts the runtime's calls into one function, and then guards them with
/// tests of accel_watch.
class Instrumenter {
public:
  Instrumenter(Function &F, FunctionAnalysisManager &Analyses)
      : F(F), Loops(Analyses.getResult<LoopAnalysis>(F)),
        Dominators(Analyses.getResult<DominatorTreeAnalysis>(F)),
        Evolution(Analyses.getResult<ScalarEvolutionAnalysis>(F)) {}

  /// Returns whether the function touches memory that could be mapped.
  bool run();

private:
  Value *watch(IRBuilder<> &B, size_t Member) const;
  Value *isNeeded(IRBuilder<> &B, bool ByRelease) const;
  CallInst *callRuntime(IRBuilder<> &B, StringRef Name,
                        ArrayRef<Value *> Arguments) const;
  Instruction *after(Instruction &I);

  void findClosedLoops(Loop &L);
  void report(const Sweep &Made, Instruction *Before);
  void report(const Effect &Made, Instruction &I);
  void reportLifetime(AllocaInst &Slot);
  void reportUnseen(CallBase &Call);
  void skipCallsInLoop(Loop &L);

  Function &F;
  LoopInfo &Loops;
  DominatorTree &Dominators;
  ScalarEvolution &Evolution;
  Mappable Objects;
  bool HasUpdates = any_of(instructions(F), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && Call->getCalledOperand()->getName() == "accel_data";
  });
  /// The outermost loops in which no region can run.
  SmallVector<Loop *> Closed;
  /// The calls that no test guards yet, and which of them are releases.
  SetVector<Instruction *> Unguarded;
  SmallPtrSet<Instruction *, 8> Releases;
};

struct CoherencePass : PassInfoMixin<CoherencePass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses);
  static bool isRequired() { return true; }
};

} // namespace

/// Loads the member of accel_watch at this offset.
Value *Instrumenter::watch(IRBuilder<> &B, size_t Member) const {
  Constant *Words = F.getParent()->getOrInsertGlobal(
      "accel_watch", ArrayType::get(B.getInt8Ty(), sizeof accel_watch));
  LoadInst *Word = B.CreateAlignedLoad(
      B.getInt64Ty(), B.CreatePtrAdd(Words, B.getInt64(Member)), Align(8));
  Word->setAtomic(AtomicOrdering::Unordered);
  return Word;
}

Value *Instrumenter::isNeeded(IRBuilder<> &B, bool ByRelease) const {
  return B.CreateIsNotNull(watch(B, ByRelease
                                        ? offsetof(accel_watched, mappings)
                                        : offsetof(accel_watched, devices)));
}

CallInst *Instrumenter::callRuntime(IRBuilder<> &B, StringRef Name,
                                    ArrayRef<Value *> Arguments) const {
  auto Types = map_to_vector(Arguments, [](Value *V) { return V->getType(); });
  CallInst *Call = B.CreateCall(
      F.getParent()->getOrInsertFunction(
          Name, FunctionType::get(B.getVoidTy(), Types, /*isVarArg=*/false)),
      Arguments);
  Call->setDoesNotThrow();
  return Call;
}

/// The first instruction to run after \p I has returned normally.
Instruction *Instrumenter::after(Instruction &I) {
  auto *Invoke = dyn_cast<InvokeInst>(&I);
  if (!Invoke)
    return I.getNextNode();
  return SplitEdge(I.getParent(), Invoke->getNormalDest(), &Dominators, &Loops)
      ->getTerminator();
}

void Instrumenter::findClosedLoops(Loop &L) {
  if (L.isLoopSimplifyForm() && L.isSafeToClone() &&
      none_of(L.blocks(),
              [](BasicBlock *Block) { return any_of(*Block, mayRunRegion); }))
    return Closed.push_back(&L);
  for (Loop *Inner : L)
    findClosedLoops(*Inner);
}

void Instrumenter::report(const Sweep &Made, Instruction *Before) {
  IRBuilder<> B(Before);
  auto Word = [&](Value *V) { return B.CreateSExtOrTrunc(V, B.getInt64Ty()); };
  CallInst *Call = callRuntime(B, "accel_host_access",
                               {Made.Start, Word(Made.Bytes), Word(Made.Count),
                                Word(Made.Stride), B.getInt64(Made.Action)});
  Unguarded.insert(Call);
  if (Made.Action == ACCEL_HOST_RELEASE)
    Releases.insert(Call);
}

void Instrumenter::report(const Effect &Made, Instruction &I) {
  if (Made.IsAfter && cast<CallBase>(I).isMustTailCall())
    return;
  Instruction *Before = Made.IsAfter ? after(I) : &I;
  IRBuilder<> B(Before);
  Value *Bytes = Made.Bytes;
  // A result may be -1, for an error.
  if (Bytes == &I)
    Bytes = B.CreateBinaryIntrinsic(Intrinsic::smax, Bytes,
                                    Constant::getNullValue(I.getType()));
  Value *Pointer = Made.Pointer,
        *Count = Made.Count ? Made.Count : B.getInt64(1);
  if (Made.IsStored) {
    Pointer = B.CreateLoad(B.getPtrTy(), Pointer);
    Count = B.CreateZExt(B.CreateIsNull(&I), B.getInt64Ty());
  }
  report({Made.Action, Pointer, Bytes, Count, Bytes}, Before);
}

/// Releases a local array's memory at both ends of its lifetime, so that no
/// mapping outlives it and none of an earlier array applies to it.
void Instrumenter::reportLifetime(AllocaInst &Slot) {
  TypeSize Element =
      F.getDataLayout().getTypeAllocSize(Slot.getAllocatedType());
  if (Element.isScalable() || !Objects.contains(&Slot))
    return;
  SmallVector<Instruction *> Points;
  for (User *U : Slot.users())
    if (auto *Marker = dyn_cast<LifetimeIntrinsic>(U))
      Points.push_back(Marker);
  if (Points.empty()) {
    Instruction *Start = &Slot;
    while (isa<AllocaInst>(Start))
      Start = Start->getNextNode();
    Points.push_back(Start);
    for (BasicBlock &Block : F)
      if (isa<ReturnInst>(Block.back()) &&
          !Block.getTerminatingMustTailCall() &&
          Dominators.dominates(&Slot, &Block.back()))
        Points.push_back(&Block.back());
  }
  Value *Bytes = ConstantInt::get(Type::getInt64Ty(F.getContext()), Element);
  for (Instruction *Before : Points)
    report({ACCEL_HOST_RELEASE, &Slot, Bytes, Slot.getArraySize(), Bytes},
           Before);
}

/// An `if` clause makes the action a choice between two.
static bool mayBeUpdateTo(const Value *Action) {
  if (const auto *Choice = dyn_cast<SelectInst>(Action))
    return mayBeUpdateTo(Choice->getTrueValue()) ||
           mayBeUpdateTo(Choice->getFalseValue());
  return PatternMatch::match(Action,
                             PatternMatch::m_SpecificInt(ACCEL_DATA_UPDATE_TO));
}

/// Whether an `update to` can follow \p Call with no region in between.
static bool awaitsUpdate(const CallBase &Call) {
  constexpr unsigned ActionOperand = 4;
  SmallVector<const Instruction *> Starts = {&Call};
  SmallPtrSet<const BasicBlock *, 16> Seen;
  while (!Starts.empty()) {
    const Instruction *Start = Starts.pop_back_val(), *I = Start;
    for (; I; I = I->getNextNode()) {
      const auto *Next = dyn_cast<CallBase>(I);
      StringRef Name = Next ? Next->getCalledOperand()->getName() : "";
      if (Name.starts_with("acc_update_device") ||
          (Name == "accel_data" &&
           mayBeUpdateTo(Next->getArgOperand(ActionOperand))))
        return true;
      if (Name.starts_with("accel.") || Name == "accel_region_enter")
        break;
    }
    if (!I)
      for (const BasicBlock *Next : successors(Start->getParent()))
        if (Seen.insert(Next).second)
          Starts.push_back(&Next->front());
  }
  return false;
}

/// Tells the runtime which pointers a function of another file was passed.
void Instrumenter::reportUnseen(CallBase &Call) {
  SmallVector<Value *> Handed(make_filter_range(
      Call.args(), [&](Value *V) { return Objects.contains(V); }));
  if (Handed.empty() || Call.isMustTailCall() || Call.doesNotReturn())
    return;
  IRBuilder<> B(&Call);
  Value *Before = watch(B, offsetof(accel_watched, devices));
  B.SetInsertPoint(after(Call));
  const DebugLoc &Where = Call.getDebugLoc();
  Value *File = B.CreateGlobalString(
      Where ? Where->getFilename() : F.getParent()->getSourceFileName());
  Value *Callee =
      B.CreateGlobalString(demangle(Call.getCalledFunction()->getName()));
  Value *Awaits = B.getInt64(HasUpdates && awaitsUpdate(Call));
  for (Value *Pointer : Handed)
    Unguarded.insert(callRuntime(B, "accel_host_handed",
                                 {File, B.getInt64(Where ? Where.getLine() : 0),
                                  Callee, Pointer, Before, Awaits}));
}

void Instrumenter::skipCallsInLoop(Loop &L) {
  SmallVector<Instruction *> Inside(make_filter_range(
      Unguarded, [&](Instruction *Call) { return L.contains(Call); }));
  if (Inside.empty())
    return;
  // One test suffices, since no mapping can begin inside the loop either.
  bool Releasing = any_of(
      Inside, [&](Instruction *Call) { return Releases.contains(Call); });
  version(L, Loops, Dominators, Inside,
          [&](IRBuilder<> &B) { return isNeeded(B, Releasing); });
  Unguarded.remove_if([&](Instruction *Call) { return L.contains(Call); });
}

bool Instrumenter::run() {
  for (Loop *L : to_vector(Loops))
    simplifyLoop(L, &Dominators, &Loops, &Evolution, nullptr, nullptr,
                 /*PreserveLCSSA=*/false);
  for (Loop *L : Loops)
    findClosedLoops(*L);

  // Fill the cache of Objects first: the inserted calls would count as
  // captures.
  SmallVector<Instruction *> Code(make_pointer_range(instructions(F)));
  for (Instruction *I : Code)
    for (Value *Operand : I->operands())
      Objects.contains(Operand);

  SmallVector<std::pair<Loop *, LoopSummary>> Summaries;
  for (Loop *Outer : Closed)
    for (Loop *L : Outer->getLoopsInPreorder())
      if (L->isInnermost() && L->isLoopSimplifyForm())
        Summaries.emplace_back(L,
                               summarize(*L, Evolution, Dominators, Objects));
  SmallPtrSet<Instruction *, 32> Covered;
  for (const auto &[L, Summary] : Summaries) {
    Covered.insert_range(Summary.Covered);
    for (const Sweep &Made : Summary.Sweeps)
      report(Made, L->getLoopPreheader()->getTerminator());
  }
  for (Instruction *I : Code) {
    if (Covered.contains(I))
      continue;
    for (const Effect &Made : effectsOf(*I, Objects))
      report(Made, *I);
    if (auto *Slot = dyn_cast<AllocaInst>(I))
      reportLifetime(*Slot);
    if (auto *Call = dyn_cast<CallBase>(I); Call && isUnseen(*Call))
      reportUnseen(*Call);
  }
  if (Unguarded.empty())
    return false;

  for (Loop *L : Closed)
    formLCSSARecursively(*L, Dominators, &Loops, &Evolution);
  for (Loop *L : Closed)
    skipCallsInLoop(*L);
  MDNode *Unlikely = MDBuilder(F.getContext()).createUnlikelyBranchWeights();
  for (Instruction *Call : Unguarded) {
    IRBuilder<> B(Call);
    Call->moveBefore(
        SplitBlockAndInsertIfThen(isNeeded(B, Releases.contains(Call)), Call,
                                  /*Unreachable=*/false, Unlikely)
            ->getIterator());
  }
  return true;
}

/// Gives the file an internal copy of each inline function and template that it
/// calls. Otherwise the linker might keep another file's copy, which is not
/// instrumented.
static void privatizeSharedFunctions(ArrayRef<Function *> Functions) {
  for (Function *Shared : Functions) {
    if (!Shared->hasLinkOnceODRLinkage() && !Shared->hasWeakODRLinkage())
      continue;
    Function *Own = Shared;
    if (Shared->hasAddressTaken() || Shared->hasWeakODRLinkage()) {
      ValueToValueMapTy Copies;
      Own = CloneFunction(Shared, Copies);
      Shared->replaceUsesWithIf(Own, [](Use &U) {
        auto *Call = dyn_cast<CallBase>(U.getUser());
        return Call && Call->isCallee(&U);
      });
    }
    Own->setComdat(nullptr);
    Own->setLinkage(GlobalValue::InternalLinkage);
  }
}

static constexpr const char *RequiredMark = "accel.coherent";

void requireCoherence(Module &M) { M.getOrInsertNamedMetadata(RequiredMark); }

PreservedAnalyses CoherencePass::run(Module &M,
                                     ModuleAnalysisManager &Analyses) {
  auto IsDone = [](const Function &F) {
    return F.isDeclaration() || F.hasFnAttribute(CoherentAttribute) ||
           F.hasFnAttribute(Attribute::Naked) || isAllocator(F);
  };
  const bool IsWholeFile = M.getFunction("accel_data") ||
                           M.getFunction("accel_scope_begin") ||
                           M.getNamedMetadata(RequiredMark);
  // Code that announces what it uses need not have everything fetched.
  if (Function *Fetch = M.getFunction("accel_openmp_fetch");
      Fetch && IsWholeFile)
    for (User *Call : make_early_inc_range(Fetch->users()))
      cast<Instruction>(Call)->eraseFromParent();
  auto FindPending = [&] {
    SmallVector<Function *> Pending = IsWholeFile
                                          ? to_vector(make_pointer_range(M))
                                          : to_vector(functionsInResidences(M));
    erase_if(Pending, [&](const Function *F) { return IsDone(*F); });
    return Pending;
  };
  if (FindPending().empty())
    return PreservedAnalyses::all();

  privatizeSharedFunctions(FindPending());
  FunctionAnalysisManager &Functions =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  SmallVector<Function *> Pending = FindPending(), Changed;
  for (Function &F : make_pointee_range(Pending)) {
    F.addFnAttr(CoherentAttribute);
    if (Instrumenter(F, Functions).run())
      Changed.push_back(&F);
    Functions.invalidate(F, PreservedAnalyses::none());
  }
  // Weaken these last, since mayRunRegion relies on the original attributes.
  for (Function *F : Changed) {
    F->setMemoryEffects(MemoryEffects::unknown());
    for (Argument &Parameter : F->args())
      for (auto Kind : {Attribute::ReadOnly, Attribute::WriteOnly})
        Parameter.removeAttr(Kind);
  }
  return PreservedAnalyses::none();
}

void registerCoherencePass(PassBuilder &Builder) {
  Builder.registerOptimizerEarlyEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        Passes.addPass(CoherencePass());
      });
}

} // namespace accel
