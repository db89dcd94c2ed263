// Cleans up the scalar code. InstCombine is left out on purpose: it is slow,
// and it merges the loads on two sides of a branch into one gather.

#include "emit/support/Analyses.h"
#include "emit/widen/Steps.h"

#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace accel::widen {
namespace {

class Simplifier : Analyses {
public:
  explicit Simplifier(TargetMachine &Machine) : Analyses(&Machine) {}

  void simplify(Function &F);

private:
  void run(Function &F, StringRef Pipeline);
  void flatten(Function &F);
  void requestUnrolling(Function &F);

  SmallPtrSet<Function *, 16> Started;
  SmallPtrSet<Function *, 16> Flattened;
};

} // namespace

void Simplifier::run(Function &F, StringRef Pipeline) {
  FunctionPassManager Passes;
  cantFail(Builder.parsePassPipeline(Passes, Pipeline));
  Functions.invalidate(F, PreservedAnalyses::none());
  Passes.run(F, Functions);
}

/// Inlines all of F's callees but recursive and cold ones. Each is cleaned up
/// first, once, since a register tile calls the same statement many times.
void Simplifier::flatten(Function &F) {
  constexpr unsigned MaxInlinedSize = 5000;
  if (!Started.insert(&F).second)
    return;
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I))
      Calls.push_back(Call);
  for (CallInst *Call : Calls) {
    Function *Callee = Call->getCalledFunction();
    if (!Callee || Callee->isDeclaration() || Callee->isInterposable() ||
        Callee->hasFnAttribute(Attribute::Cold))
      continue;
    flatten(*Callee);
    InlineFunctionInfo Info;
    if (Flattened.contains(Callee) && isInlineViable(*Callee).isSuccess() &&
        Callee->getInstructionCount() <= MaxInlinedSize)
      InlineFunction(*Call, Info);
  }
  run(F, "lower-expect,sroa,early-cse,simplifycfg");
  Flattened.insert(&F);
}

/// Whether I indexes a local array or a table of constants.
static bool indexesLocalData(const Instruction &I) {
  auto *Address = dyn_cast<GetElementPtrInst>(&I);
  if (!Address || Address->hasAllConstantIndices())
    return false;
  const Value *Object = getUnderlyingObject(Address);
  auto *Global = dyn_cast<GlobalVariable>(Object);
  return isa<AllocaInst>(Object) ||
         (Global && Global->isConstant() && Global->hasDefinitiveInitializer());
}

/// Marks the short loops whose unrolling may turn memory into registers.
void Simplifier::requestUnrolling(Function &F) {
  constexpr uint64_t MaxTripCount = 32;
  constexpr uint64_t MaxUnrolledSize = 2000;
  auto &Evolution = Functions.getResult<ScalarEvolutionAnalysis>(F);
  for (Loop *L : Functions.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    uint64_t TripCount = Evolution.getSmallConstantTripCount(L);
    uint64_t Size = 0;
    bool Pays = false;
    for (BasicBlock *Block : L->blocks()) {
      Size += Block->size();
      Pays |= any_of(*Block, indexesLocalData);
    }
    if (Pays && L->isInnermost() && TripCount > 0 &&
        TripCount <= MaxTripCount && TripCount * Size <= MaxUnrolledSize &&
        hasUnrollTransformation(L) == TM_Unspecified)
      addStringMetadataToLoop(L, "llvm.loop.unroll.full");
  }
}

void Simplifier::simplify(Function &F) {
  flatten(F);
  run(F, "loop(loop-rotate)");
  requestUnrolling(F);
  run(F, "loop(loop-unroll-full),instsimplify,simplifycfg,sroa,early-cse");
  run(F, "scalarizer<load-store>,early-cse<memssa>,loop-mssa(licm),"
         "instsimplify,simplifycfg,adce,lower-switch");
  Functions.clear(F, F.getName());
}

void simplify(ArrayRef<Function *> Functions, TargetMachine &Machine) {
  Simplifier All(Machine);
  for (Function *F : Functions)
    All.simplify(*F);
}

} // namespace accel::widen
