// Summarises the affine accesses of a loop, and versions loops.

#include "coherence/Loops.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace accel::coherence {

namespace {

/// A Sweep in terms of SCEVs, before they are expanded to instructions.
struct Stream {
  accel_host_action Action;
  const SCEV *Start, *Count, *Stride;
  int64_t Bytes;
};

} // namespace

/// The accesses that \p I makes over all iterations, if they are affine and it
/// makes one in each.
static std::optional<Stream> streamOf(Instruction &I, const Effect &Made,
                                      Loop &L, ScalarEvolution &Evolution,
                                      const DominatorTree &Dominators) {
  const SCEV *Backedges = Evolution.getBackedgeTakenCount(&L);
  int64_t Bytes = isa<LoadInst, StoreInst>(I)
                      ? cast<ConstantInt>(Made.Bytes)->getSExtValue()
                      : 0;
  if (Bytes <= 0 || isa<SCEVCouldNotCompute>(Backedges) ||
      !L.getExitingBlock() ||
      !Dominators.dominates(I.getParent(), L.getLoopLatch()))
    return std::nullopt;

  Type *Word = Made.Bytes->getType();
  bool RunsLastTime = Dominators.dominates(I.getParent(), L.getExitingBlock());
  const SCEV *Count =
      Evolution.getAddExpr(Evolution.getTruncateOrZeroExtend(Backedges, Word),
                           Evolution.getConstant(Word, RunsLastTime));
  const SCEV *Address = Evolution.getSCEV(Made.Pointer);
  if (Evolution.isLoopInvariant(Address, &L))
    return Stream{Made.Action, Address, Count, Evolution.getZero(Word), Bytes};
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(Address);
  if (!Walk || Walk->getLoop() != &L || !Walk->isAffine())
    return std::nullopt;
  return Stream{Made.Action, Walk->getStart(), Count,
                Walk->getStepRecurrence(Evolution), Bytes};
}

/// Adds \p New, merged with the streams whose runs adjoin its own. So the
/// fields of a struct, or the copies in an unrolled loop, are one range to the
/// runtime.
static void join(SmallVectorImpl<Stream> &Streams, Stream New,
                 ScalarEvolution &Evolution) {
  for (const Stream &Old : Streams) {
    if (Old.Action != New.Action || Old.Count != New.Count ||
        Old.Stride != New.Stride)
      continue;
    std::optional<APInt> Distance =
        Evolution.computeConstantDifference(New.Start, Old.Start);
    if (!Distance || Distance->sgt(Old.Bytes) || Distance->slt(-New.Bytes))
      continue;
    int64_t Offset = Distance->getSExtValue();
    New.Bytes =
        std::max(Old.Bytes, Offset + New.Bytes) - std::min<int64_t>(Offset, 0);
    New.Start = Offset < 0 ? New.Start : Old.Start;
    Streams.erase(&Old);
    return join(Streams, New, Evolution);
  }
  Streams.push_back(New);
}

LoopSummary summarize(Loop &L, ScalarEvolution &Evolution,
                      const DominatorTree &Dominators, Mappable &Objects) {
  Instruction *Before = L.getLoopPreheader()->getTerminator();
  SCEVExpander Expander(Evolution, "accel", /*PreserveLCSSA=*/false);
  LoopSummary Summary;
  SmallVector<Stream> Streams;
  // The objects of the reads that no stream covers. Null stands for any object.
  SmallVector<const Value *> OtherReads;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      // The callee announces its own reads, but only after the writes have
      // been.
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->mayReadFromMemory() && !isSelfContained(*Call))
        OtherReads.push_back(nullptr);
      for (const Effect &Made : effectsOf(I, Objects)) {
        std::optional<Stream> All = streamOf(I, Made, L, Evolution, Dominators);
        if (All && all_of(ArrayRef{All->Start, All->Count, All->Stride},
                          [&](const SCEV *Part) {
                            return Expander.isSafeToExpandAt(Part, Before);
                          })) {
          join(Streams, *All, Evolution);
          Summary.Covered.insert(&I);
        } else if (Made.Action != ACCEL_HOST_WRITE) {
          OtherReads.push_back(getUnderlyingObject(Made.Pointer));
        }
      }
    }

  std::partition(Streams.begin(), Streams.end(), [](const Stream &Next) {
    return Next.Action == ACCEL_HOST_READ;
  });
  auto Expand = [&](const SCEV *Part) {
    return Expander.expandCodeFor(Part, nullptr, Before);
  };
  auto MayBeRead = [&](const SCEV *Start) {
    const auto *Base = dyn_cast<SCEVUnknown>(Evolution.getPointerBase(Start));
    return any_of(OtherReads, [&](const Value *Other) {
      return !Other || !Base || Other == Base->getValue() ||
             !isIdentifiedObject(Other) ||
             !isIdentifiedObject(Base->getValue());
    });
  };
  for (const auto &[Action, Start, Count, Stride, Bytes] : Streams)
    // A plain write would not fetch the old values, which another read may
    // need.
    Summary.Sweeps.push_back(
        {Action == ACCEL_HOST_WRITE && MayBeRead(Start) ? ACCEL_HOST_MODIFY
                                                        : Action,
         Expand(Start), ConstantInt::get(Count->getType(), Bytes),
         Expand(Count), Expand(Stride)});
  return Summary;
}

void version(Loop &L, LoopInfo &Loops, DominatorTree &Dominators,
             ArrayRef<Instruction *> Omitted,
             function_ref<Value *(IRBuilder<> &)> Test) {
  // The old preheader becomes the branch between the two versions.
  BasicBlock *Fork = L.getLoopPreheader();
  BasicBlock *Preheader =
      SplitBlock(Fork, Fork->getTerminator(), &Dominators, &Loops);
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks;
  Loop *Copy = cloneLoopWithPreheader(Preheader, Fork, &L, Copies, ".plain",
                                      &Loops, &Dominators, Blocks);
  remapInstructionsInBlocks(Blocks, Copies);

  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits)
    for (PHINode &Phi : Exit->phis())
      for (unsigned Edge : seq(Phi.getNumIncomingValues())) {
        Value *Own = Phi.getIncomingValue(Edge), *Copied = Copies.lookup(Own);
        if (Value *From = Copies.lookup(Phi.getIncomingBlock(Edge)))
          Phi.addIncoming(Copied ? Copied : Own, cast<BasicBlock>(From));
      }
  for (Instruction *Call : Omitted)
    cast<Instruction>(Copies[Call])->eraseFromParent();
  // The calls keep this version from the vectorization that a pragma may ask
  // for, which LLVM would warn of.
  for (Loop *Announcing : L.getLoopsInPreorder())
    Announcing->setLoopID(nullptr);

  IRBuilder<> B(Fork->getTerminator());
  B.CreateCondBr(Test(B), Preheader, Copy->getLoopPreheader());
  Fork->getTerminator()->eraseFromParent();
}

} // namespace accel::coherence
