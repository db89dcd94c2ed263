// Finds and collapses inner parallel loops.

#include "reader/Band.h"
#include "reader/Calls.h"
#include "reader/Count.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace accel::reader {

/// Whether \p Start may differ between iterations of \p L. It assumes that the
/// loop does not write the memory that \p Start is loaded from.
static bool variesWith(const Value *Start, const llvm::Loop &L) {
  SetVector<const Value *> Sources;
  Sources.insert(Start);
  for (size_t Next = 0; Next < Sources.size(); ++Next)
    if (const auto *I = dyn_cast<Instruction>(Sources[Next]);
        I && L.contains(I)) {
      // The phi of a loop inside L varies with L only if its operands do.
      if (isa<PHINode>(I) && none_of(drop_begin(L.getLoopsInPreorder()),
                                     [&](const llvm::Loop *Inner) {
                                       return Inner->getHeader() ==
                                              I->getParent();
                                     }))
        return true;
      Sources.insert_range(I->operand_values());
    }
  return false;
}

static const SCEV *strideOf(const Touch &Made, const llvm::Loop *L) {
  const bool IsIrregular =
      Made.Rest && (!L || SCEVExprContains(Made.Rest, [&](const SCEV *Part) {
        const auto *Counter = dyn_cast<SCEVAddRecExpr>(Part);
        const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
        return (Counter && Counter->getLoop() == L) ||
               (Leaf && variesWith(Leaf->getValue(), *L));
      }));
  return IsIrregular ? nullptr : Made.Regular[1 + (L ? L->getLoopDepth() : 0)];
}

bool Touch::isConsecutiveIn(const llvm::Loop *L) const {
  return strideOf(*this, L) == Bytes;
}

bool Touch::isUniformIn(const llvm::Loop *L) const {
  const SCEV *Stride = strideOf(*this, L);
  return Stride && Stride->isZero();
}

static bool hasOwnElements(const Touch &Write, const llvm::Loop &L) {
  if (!L.contains(Write.By) || Write.By->getParent() == L.getHeader())
    return false;
  // A trace finds where each row starts, but not how inner loops walk it. So an
  // indirect write must be consecutive in the first inner loop.
  return Write.Rest ? Forms::countersOf(Write.Regular) == 2 &&
                          L.isOutermost() && Write.isConsecutiveIn(&L)
                    : !Write.isUniformIn(&L);
}

static bool isUsedAfter(const llvm::Loop &L) {
  return any_of(L.blocks(), [&](const BasicBlock *Block) {
    return any_of(*Block, [&](const Instruction &I) {
      return any_of(I.users(), [&](const User *Consumer) {
        return !L.contains(cast<Instruction>(Consumer));
      });
    });
  });
}

/// Describes \p L if it carries no value between iterations or out of the loop,
/// and only its header's test or a rare path ends it.
static std::optional<BandLoop> describe(const llvm::Loop &L,
                                        ScalarEvolution &SE, Forms &Linear) {
  BasicBlock *Header = L.getHeader(), *Latch = L.getLoopLatch();
  auto *Test = dyn_cast<BranchInst>(Header->getTerminator());
  SmallVector<llvm::Loop::Edge> Exits;
  L.getExitEdges(Exits);
  if (!Latch || !Latch->getSingleSuccessor() || !L.getLoopPredecessor() ||
      !Test || !L.isLoopExiting(Header) || isUsedAfter(L) ||
      any_of(Exits, [&](const llvm::Loop::Edge &Exit) {
        return (Exit.first == Header) == leaves(*Exit.second);
      }))
    return std::nullopt;
  const SCEV *Count = SE.getExitCount(&L, Header);
  if (!Linear.isInvariant(Count) || SE.getTypeSizeInBits(Count->getType()) > 64)
    return std::nullopt;
  const bool Stays = L.contains(Test->getSuccessor(1));
  BandLoop Found = {Header, Latch, Test->getSuccessor(Stays),
                    Test->getSuccessor(!Stays),
                    Linear.onHost(SE.getNoopOrZeroExtend(
                        Count, Type::getInt64Ty(SE.getContext())))};
  for (PHINode &Phi : Header->phis()) {
    const auto *Counter = SE.isSCEVable(Phi.getType()) &&
                                  SE.getTypeSizeInBits(Phi.getType()) <= 64
                              ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(&Phi))
                              : nullptr;
    if (!Counter || Counter->getLoop() != &L ||
        !Linear.isInvariant(Counter->getStepRecurrence(SE)))
      return std::nullopt;
    Found.Steps.push_back(
        Linear.onHost(Linear.constant(Counter->getStepRecurrence(SE))[0]));
  }
  return Found;
}

SmallVector<BandLoop, 2> findBand(Iteration &Loop, FunctionAnalyses &Known,
                                  Forms &Linear, ArrayRef<Touch> Touches) {
  auto Writes = make_filter_range(Touches, std::mem_fn(&Touch::Writes));
  // An array with two different subscripts suggests a recurrence along the row.
  // That would fail the run-time test, and lose the outer loop's parallelism
  // too.
  auto HasNeighbours = [&](const Touch &Write) {
    return any_of(Touches, [&](const Touch &Other) {
      return Other.Array == Write.Array &&
             (Other.Regular != Write.Regular || Other.Rest != Write.Rest);
    });
  };
  if (Writes.empty() || any_of(Writes, HasNeighbours) ||
      any_of(instructions(Loop.body()), [](const Instruction &I) {
        return isa<AllocaInst>(I) || isAllocation(&I);
      }))
    return {};

  SmallVector<BandLoop, 2> Band;
  const BasicBlock *End = Loop.finish()->getParent();
  for (ArrayRef<llvm::Loop *> Level = Known.Loops.getTopLevelLoops();
       Level.size() == 1 && Band.size() + 1 < ACCEL_MOST_PARALLEL_LOOPS;
       Level = Level.front()->getSubLoops()) {
    const llvm::Loop &L = *Level.front();
    // If the loop is conditional, its trip count is meaningless where the
    // condition fails.
    if (!Known.Dominators.dominates(L.getHeader(), End) ||
        !all_of(Writes,
                [&](const Touch &Write) { return hasOwnElements(Write, L); }))
      break;
    std::optional<BandLoop> Found = describe(L, Known.Evolution, Linear);
    if (!Found)
      break;
    End = Band.emplace_back(*Found).Latch;
  }
  return Band;
}

void collapse(const BandLoop &Which, Value *Number, ArrayRef<Value *> Steps) {
  IRBuilder<> B(Which.Header, Which.Header->getFirstNonPHIIt());
  for (auto [Counter, Step] :
       zip_equal(to_vector(make_pointer_range(Which.Header->phis())), Steps)) {
    const unsigned Back = Counter->getBasicBlockIndex(Which.Latch);
    Counter->replaceAllUsesWith(
        advance(B, Counter->getIncomingValue(1 - Back), Step, Number,
                neverWraps(Counter, Counter->getIncomingValue(Back))));
    Counter->eraseFromParent();
  }
  ReplaceInstWithInst(Which.Header->getTerminator(),
                      BranchInst::Create(Which.Inside));
  Which.Latch->getTerminator()->setSuccessor(0, Which.After);
  Which.After->replacePhiUsesWith(Which.Header, Which.Latch);
}

} // namespace accel::reader
