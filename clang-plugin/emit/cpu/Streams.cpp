// Finds a kernel's streams, prefetches them, and stores around the caches.

#include "emit/cpu/Streams.h"

#include "emit/support/Analyses.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace accel {

static constexpr int64_t CacheLine = 64;
/// How far ahead all streams of a loop together are asked for, and the least
/// and the most for each.
static constexpr int64_t BytesAhead = 16384, LeastAhead = 512, MostAhead = 4096;

namespace {
/// An access that moves up through an array, and does not come back.
struct Stream {
  Instruction *Access;
  const SCEV *Address;
  int64_t Bytes;
  /// By how many bytes each iteration advances it.
  int64_t Step;
  /// Whether an earlier one of its block is always within a page of it.
  bool Follows = false;

  Value *pointer() const { return getLoadStorePointerOperand(Access); }
};

class StreamFinder {
public:
  StreamFinder(Argument &Place, ScalarEvolution &Evolution);

  std::optional<Stream> asStream(Instruction &Access, const Loop &Around) const;
  /// Whether \p Own fills whole lines of an array that the kernel never reads.
  bool canBypass(const Stream &Own) const;
  /// Adds \p Next to \p All, unless one of those is in the same line.
  void add(Stream Next, SmallVectorImpl<Stream> &All) const;

private:
  bool isOwnMemory(const Value *Pointer) const;
  bool isRevisited(const SCEV *Address, const Loop *Around) const;

  Argument &Place;
  ScalarEvolution &Evolution;
  SmallPtrSet<const Value *, 8> Read;
};
} // namespace

static const Value *objectOf(const Value *Pointer) {
  return getUnderlyingObject(Pointer, /*MaxLookup=*/0);
}

StreamFinder::StreamFinder(Argument &Place, ScalarEvolution &Evolution)
    : Place(Place), Evolution(Evolution) {
  for (const Instruction &I : instructions(*Place.getParent()))
    for (const Value *Operand : I.operands())
      if (I.mayReadFromMemory() && Operand->getType()->isPointerTy())
        Read.insert(objectOf(Operand));
}

bool StreamFinder::isOwnMemory(const Value *Pointer) const {
  const auto *Given = dyn_cast<Argument>(objectOf(Pointer));
  return Given ? Given->getArgNo() >= Place.getArgNo()
               : isa<AllocaInst, GlobalVariable>(objectOf(Pointer));
}

/// Whether some loop from \p Around outward repeats the same addresses.
bool StreamFinder::isRevisited(const SCEV *Address, const Loop *Around) const {
  for (; Around; Around = Around->getParentLoop()) {
    if (Evolution.isLoopInvariant(Address, Around))
      return true;
    if (const auto *Steps = dyn_cast<SCEVAddRecExpr>(Address);
        Steps && Steps->getLoop() == Around)
      Address = Steps->getStart();
  }
  return false;
}

std::optional<Stream> StreamFinder::asStream(Instruction &Access,
                                             const Loop &Around) const {
  // With shorter steps, the test for whether to prefetch costs too much.
  constexpr int64_t LeastStep = 4;
  Value *Pointer = getLoadStorePointerOperand(&Access);
  if (!Pointer || Access.isVolatile() || Access.isAtomic() ||
      isOwnMemory(Pointer))
    return std::nullopt;
  const SCEV *Address = Evolution.getSCEV(Pointer);
  if (isRevisited(Address, &Around))
    return std::nullopt;
  const int64_t Bytes =
      Access.getDataLayout().getTypeStoreSize(getLoadStoreType(&Access));
  const auto *Steps = dyn_cast<SCEVAddRecExpr>(Address);
  const auto *Constant =
      Steps ? dyn_cast<SCEVConstant>(Steps->getStepRecurrence(Evolution))
            : nullptr;
  // Wherever a whole vector is, the next box of lanes is likely to continue it.
  const int64_t Step = Constant ? Constant->getAPInt().getSExtValue()
                       : Bytes >= CacheLine / 2 ? Bytes
                                                : 0;
  if (Step < LeastStep || Step > LeastAhead)
    return std::nullopt;
  return Stream{&Access, Address, Bytes, Step};
}

bool StreamFinder::canBypass(const Stream &Own) const {
  constexpr int64_t LeastBytes = 16;
  const Value *Array = objectOf(Own.pointer());
  if (!isa<StoreInst>(Own.Access) || !isa<Argument>(Array) ||
      Read.contains(Array) || Own.Bytes < LeastBytes ||
      !isPowerOf2_64(Own.Bytes) || !isa<SCEVAddRecExpr>(Own.Address) ||
      !isa<SCEVConstant>(
          cast<SCEVAddRecExpr>(Own.Address)->getStepRecurrence(Evolution)))
    return false;
  // The processor gathers the parts of only a few lines at a time.
  int64_t Stored = 0;
  for (const Instruction &I : *Own.Access->getParent())
    if (const auto *Store = dyn_cast<StoreInst>(&I);
        Store && objectOf(Store->getPointerOperand()) == Array)
      Stored += I.getDataLayout().getTypeStoreSize(getLoadStoreType(Store));
  return Stored >= Own.Step && (Own.Bytes >= CacheLine || Stored == Own.Step);
}

void StreamFinder::add(Stream Next, SmallVectorImpl<Stream> &All) const {
  for (const Stream &Earlier : All)
    if (const std::optional<APInt> Gap = Evolution.computeConstantDifference(
            Next.Address, Earlier.Address)) {
      if (Gap->abs().ult(CacheLine))
        return;
      Next.Follows |= Gap->abs().ult(MostAhead);
    }
  All.push_back(Next);
}

static Value *lowBits(IRBuilderBase &B, Value *Pointer, int64_t Unit) {
  return B.CreateAnd(B.CreatePtrToInt(Pointer, B.getInt64Ty()), Unit - 1);
}

/// Prefetches \p All, which are in one block, at its end if \p IsOn.
static void prefetch(ArrayRef<Stream> All, Value *IsOn) {
  constexpr int ForReading = 0, FirstLevel = 3, Data = 1;
  constexpr size_t FewStreams = 3;
  Instruction *End = All.front().Access->getParent()->getTerminator();
  IRBuilder<> B(End);
  // Many slow streams are asked for only once for each line.
  if (const int64_t Step = All.front().Step;
      All.size() > FewStreams && Step < CacheLine)
    IsOn =
        B.CreateICmpULT(lowBits(B, All.front().pointer(), CacheLine),
                        B.CreateSelect(IsOn, B.getInt64(Step), B.getInt64(0)));
  B.SetInsertPoint(SplitBlockAndInsertIfThen(IsOn, End, /*Unreachable=*/false));
  const int64_t Apart = std::ranges::count(All, false, &Stream::Follows);
  const int64_t Ahead = std::clamp(BytesAhead / Apart, LeastAhead, MostAhead);
  for (const Stream &One : All)
    for (int64_t Line = 0; Line < One.Bytes; Line += CacheLine)
      B.CreateIntrinsic(
          Intrinsic::prefetch, B.getPtrTy(),
          {B.CreatePtrAdd(One.pointer(), B.getInt64(Ahead + Line)),
           B.getInt32(ForReading), B.getInt32(FirstLevel), B.getInt32(Data)});
}

/// Makes \p Own's store non-temporal if \p IsOn and it is aligned.
static void bypass(const Stream &Own, Value *IsOn) {
  auto *Store = cast<StoreInst>(Own.Access);
  const int64_t Unit = std::min(Own.Bytes, CacheLine);
  IRBuilder<> B(Store);
  Instruction *Then = nullptr, *Else = nullptr;
  SplitBlockAndInsertIfThenElse(
      B.CreateAnd(IsOn, B.CreateIsNull(lowBits(B, Own.pointer(), Unit))), Store,
      &Then, &Else);
  auto *Around = cast<StoreInst>(Store->clone());
  Around->setAlignment(Align(Unit));
  Around->setMetadata(
      LLVMContext::MD_nontemporal,
      MDNode::get(B.getContext(), ConstantAsMetadata::get(B.getInt32(1))));
  Around->insertBefore(Then->getIterator());
  Store->moveBefore(Else->getIterator());
}

/// x86 may delay non-temporal stores past later ones, until a fence.
static void fenceReturns(Function &Kernel, Value *IsOn) {
  for (BasicBlock *Block : to_vector(make_pointer_range(Kernel)))
    if (auto *Return = dyn_cast<ReturnInst>(Block->getTerminator()))
      IRBuilder<>(
          SplitBlockAndInsertIfThen(IsOn, Return, /*Unreachable=*/false))
          .CreateIntrinsic(Intrinsic::x86_sse_sfence, {});
}

Value *streamsAtLeast(IRBuilderBase &B, Value *Place, accel_streaming Level) {
  Value *Given = B.CreateLoad(B.getInt64Ty(),
                              B.CreateConstGEP1_64(B.getInt64Ty(), Place, 6));
  return B.CreateICmpUGE(Given, B.getInt64(Level));
}

void helpStreams(Function &Kernel, Argument &Place, TargetMachine &Machine) {
  Analyses Known(&Machine);
  const LoopInfo &Loops = Known.Functions.getResult<LoopAnalysis>(Kernel);
  const StreamFinder Finder(
      Place, Known.Functions.getResult<ScalarEvolutionAnalysis>(Kernel));
  SmallVector<Stream> Outputs;
  // For each block, a stream for each line that it is about to enter.
  std::vector<SmallVector<Stream>> Prefetched;
  for (BasicBlock &Block : Kernel) {
    const Loop *Around = Loops.getLoopFor(&Block);
    SmallVector<Stream> Own;
    for (Instruction &I : Block) {
      const auto Next = Around ? Finder.asStream(I, *Around) : std::nullopt;
      if (Next && Machine.getTargetTriple().isX86() && Finder.canBypass(*Next))
        Outputs.push_back(*Next);
      else if (Next)
        Finder.add(*Next, Own);
    }
    if (!Own.empty())
      Prefetched.push_back(std::move(Own));
  }

  IRBuilder<> B(&*Kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *Prefetches = streamsAtLeast(B, &Place, ACCEL_STREAMING_PREFETCH);
  Value *Bypasses = streamsAtLeast(B, &Place, ACCEL_STREAMING_BYPASS);
  for (ArrayRef<Stream> All : Prefetched)
    prefetch(All, Prefetches);
  for (const Stream &Output : Outputs)
    bypass(Output, Bypasses);
  if (!Outputs.empty())
    fenceReturns(Kernel, Bypasses);
}

} // namespace accel
