// Lets arrays stay on a device from one region to the next, with no directive.

#include "coherence/Residence.h"

#include "Marker.h"
#include "accel/abi.h"
#include "coherence/Effects.h"
#include "coherence/Pass.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/EscapeEnumerator.h"
#include <list>

using namespace llvm;

namespace accel::coherence {

static constexpr StringLiteral Begin = "accel_residence_begin",
                               End = "accel_residence_end";

static Function *calleeOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call ? Call->getCalledFunction() : nullptr;
}

/// Whether \p F is host code that the coherence pass can instrument.
static bool isUsers(const Function *F) {
  return F && !F->isDeclaration() && !F->hasFnAttribute(CoherentAttribute);
}

bool isVisible(const Instruction &I) {
  if (I.isAtomic() || I.isVolatile())
    return false;
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return true;
  const Function *Callee = Call->getCalledFunction();
  if (!Callee || Callee->isInterposable() ||
      Callee->hasAvailableExternallyLinkage())
    return false;
  return !Callee->isDeclaration() || Callee->isIntrinsic() ||
         Callee->getName() == marker::LeaveFunction || staysInThread(*Call);
}

namespace {

/// What some code does, with all that it calls.
struct Summary {
  bool IsVisible = true;
  /// The regions that it enters, counted up to two.
  unsigned Runs = 0;
};

/// Straight-line code from one call that runs regions to another.
struct Stretch {
  CallInst *First, *Last;
};

class ScopeFinder {
public:
  explicit ScopeFinder(const SmallPtrSetImpl<Function *> &GpuEntries)
      : GpuEntries(GpuEntries) {}

  /// Whether \p F's whole body is to be a scope.
  bool isScope(Function &F) {
    const Summary Whole = summaryOf(F);
    return Whole.IsVisible && Whole.Runs > 1;
  }
  bool runsRegions(Function &F) { return summaryOf(F).Runs != 0; }
  /// Adds the outermost loops from \p Outer inwards that are to be scopes.
  void findLoops(Loop &Outer, SmallVectorImpl<Loop *> &Scopes);
  /// Adds the longest stretches of \p Block that are to be scopes.
  void findStretches(BasicBlock &Block, SmallVectorImpl<Stretch> &Scopes);

private:
  Summary summaryOf(const Instruction &I);
  Summary summaryOf(Function &F);
  Summary summaryOf(const BasicBlock &Block);

  const SmallPtrSetImpl<Function *> &GpuEntries;
  DenseMap<const Function *, Summary> Known;
};

} // namespace

Summary ScopeFinder::summaryOf(const Instruction &I) {
  Function *Callee = calleeOf(I);
  Summary Called = isUsers(Callee)
                       ? summaryOf(*Callee)
                       : Summary{.Runs = GpuEntries.contains(Callee)};
  Called.IsVisible &= isVisible(I);
  return Called;
}

Summary ScopeFinder::summaryOf(const BasicBlock &Block) {
  Summary Total;
  for (const Instruction &I : Block) {
    const Summary Called = summaryOf(I);
    Total.IsVisible &= Called.IsVisible;
    Total.Runs =
        std::max(Total.Runs, Called.Runs) + (Total.Runs && Called.Runs);
  }
  return Total;
}

Summary ScopeFinder::summaryOf(Function &F) {
  // A recursive call finds this, so no answer rests on one that is still open.
  if (auto [Entry, IsNew] = Known.try_emplace(&F, Summary{false}); !IsNew)
    return Entry->second;
  Summary Total;
  std::optional<LoopInfo> Loops;
  for (const BasicBlock &Block : F) {
    const Summary Own = summaryOf(Block);
    if (Own.Runs && !Loops)
      Loops.emplace(DominatorTree(F));
    Total.IsVisible &= Own.IsVisible;
    Total.Runs += Own.Runs * (Own.Runs && Loops->getLoopFor(&Block) ? 2 : 1);
  }
  Total.Runs = std::min(Total.Runs, 2U);
  return Known[&F] = Total;
}

void ScopeFinder::findLoops(Loop &Outer, SmallVectorImpl<Loop *> &Scopes) {
  Summary Total;
  for (const BasicBlock *Block : Outer.blocks()) {
    const Summary Own = summaryOf(*Block);
    Total = {Total.IsVisible && Own.IsVisible, Total.Runs + Own.Runs};
  }
  if (Total.Runs && Total.IsVisible && Outer.getLoopPreheader())
    Scopes.push_back(&Outer);
  else if (Total.Runs)
    for (Loop *Inner : Outer)
      findLoops(*Inner, Scopes);
}

void ScopeFinder::findStretches(BasicBlock &Block,
                                SmallVectorImpl<Stretch> &Scopes) {
  CallInst *First = nullptr;
  for (Instruction &I : Block) {
    const Summary Own = summaryOf(I);
    auto *Call = dyn_cast<CallInst>(&I);
    // A region of this function itself goes on in other blocks.
    if (!Own.IsVisible || (Own.Runs && !(Call && isUsers(calleeOf(I)) &&
                                         !Call->isMustTailCall())))
      First = nullptr;
    else if (Own.Runs && !First)
      First = Call;
    else if (Own.Runs && !Scopes.empty() && Scopes.back().First == First)
      Scopes.back().Last = Call;
    else if (Own.Runs)
      Scopes.push_back({First, Call});
  }
}

static void callRuntime(IRBuilder<> &B, StringRef Name, Value *Record) {
  Module &M = *B.GetInsertBlock()->getModule();
  B.CreateCall(M.getOrInsertFunction(Name, B.getVoidTy(), B.getPtrTy()), Record)
      ->setDoesNotThrow();
}

/// Makes a scope of each of \p Loops and \p Stretches, or if there are none, of
/// all of \p F.
static void addScopes(Function &F, ArrayRef<Loop *> Loops,
                      ArrayRef<Stretch> Stretches) {
  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *Record =
      B.CreateAlloca(ArrayType::get(B.getInt64Ty(), ACCEL_RESIDENCE_WORDS),
                     nullptr, "residence");
  // Its first word says whether it has begun, so an end may come on any path.
  B.CreateStore(B.getInt64(0), Record);
  if (Loops.empty() && Stretches.empty())
    callRuntime(B, Begin, Record);
  for (const auto [First, Last] : Stretches) {
    B.SetInsertPoint(First);
    callRuntime(B, Begin, Record);
    B.SetInsertPoint(Last->getNextNode());
    callRuntime(B, End, Record);
  }
  for (Loop *Scope : Loops) {
    B.SetInsertPoint(Scope->getLoopPreheader()->getTerminator());
    callRuntime(B, Begin, Record);
    SmallVector<BasicBlock *> Exits;
    Scope->getUniqueExitBlocks(Exits);
    for (BasicBlock *Exit : Exits) {
      B.SetInsertPoint(Exit, Exit->getFirstInsertionPt());
      callRuntime(B, End, Record);
    }
  }
  EscapeEnumerator Escapes(F, "residence.end");
  while (IRBuilder<> *Leaving = Escapes.Next())
    callRuntime(*Leaving, End, Record);
}

/// The program's own clock should cover the kernels that it has queued, and its
/// exit handlers need their results.
static void waitWhereItShows(Function &F) {
  for (Instruction &I : instructions(F)) {
    const Function *Callee = calleeOf(I);
    if (!Callee || !Callee->isDeclaration())
      continue;
    IRBuilder<> B(&I);
    Value *Null = ConstantPointerNull::get(B.getPtrTy());
    if (Callee->getName() == "exit")
      callRuntime(B, End, Null);
    else if (readsClock(*Callee))
      B.CreateCall(F.getParent()->getOrInsertFunction("accel_residence_wait",
                                                      B.getVoidTy()))
          ->setDoesNotThrow();
  }
}

void addResidences(Module &M, const SmallPtrSetImpl<Function *> &GpuEntries) {
  if (GpuEntries.empty())
    return;
  ScopeFinder Finder(GpuEntries);
  struct Scopes {
    Function &Of;
    LoopInfo Nest;
    SmallVector<Loop *> Loops;
    SmallVector<Stretch> Stretches;
  };
  // All are found first, since the calls that begin one are not visible.
  std::list<Scopes> Found;
  for (Function &F : M) {
    // The record must lie below any frame that setjmp saves.
    if (!isUsers(&F) || F.callsFunctionThatReturnsTwice() ||
        F.isPresplitCoroutine())
      continue;
    Scopes &Own = Found.emplace_back(F);
    if (Finder.isScope(F))
      continue;
    if (Finder.runsRegions(F)) {
      Own.Nest.analyze(DominatorTree(F));
      for (Loop *Outer : Own.Nest)
        Finder.findLoops(*Outer, Own.Loops);
      for (BasicBlock &Block : F)
        if (none_of(Own.Loops, [&](Loop *In) { return In->contains(&Block); }))
          Finder.findStretches(Block, Own.Stretches);
    }
    if (Own.Loops.empty() && Own.Stretches.empty())
      Found.pop_back();
  }
  for (Scopes &Own : Found)
    addScopes(Own.Of, Own.Loops, Own.Stretches);
  for (Function *F : functionsInResidences(M))
    waitWhereItShows(*F);
}

SetVector<Function *> functionsInResidences(Module &M) {
  SetVector<Function *> Found;
  if (Function *Begins = M.getFunction(Begin))
    for (User *Call : Begins->users())
      Found.insert(cast<Instruction>(Call)->getFunction());
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (const Instruction &I : instructions(*Found[Next]))
      if (Function *Callee = calleeOf(I); isUsers(Callee))
        Found.insert(Callee);
  return Found;
}

} // namespace accel::coherence
