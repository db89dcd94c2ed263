// Finds and widens interleaved access groups.

#include "emit/widen/Interleaving.h"
#include "emit/widen/Steps.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"

#include <map>

using namespace llvm;

namespace accel::widen {

/// Back ends shuffle whole vectors well for up to this many fields.
static constexpr unsigned MostDenseFields = 4;

static int64_t sizeOf(const Instruction *Access) {
  return Access->getDataLayout().getTypeAllocSize(getLoadStoreType(Access));
}

/// Whether \p I is an access that takes more than one instruction by itself.
static bool gainsByGrouping(Instruction &I, const LaneAnalysis &Analysis) {
  if (!isa<LoadInst, StoreInst>(I) || !isPlainAccess(I) ||
      getLoadStoreType(&I)->isPointerTy())
    return false;
  Value *Pointer = getLoadStorePointerOperand(&I);
  const std::optional<int64_t> Stride = Analysis.likelyStride(Pointer);
  return !privateCell(Pointer) && (!Stride || std::abs(*Stride) > sizeOf(&I));
}

/// Sets the leader of \p Group, and returns whether all can move there.
static bool canMeet(AccessGroup &Group, BatchAAResults &Aliases) {
  const auto [First, Last] =
      std::ranges::minmax(Group.Members, [](Instruction *A, Instruction *B) {
        return A->comesBefore(B);
      });
  const bool Stores = isa<StoreInst>(First);
  Group.Leader = Stores ? Last : First;
  for (Instruction &I : make_range(First->getIterator(), Last->getIterator())) {
    if (is_contained(Group.Members, &I))
      continue;
    if (!isGuaranteedToTransferExecutionToSuccessor(&I))
      return false;
    if (Stores ? !I.mayReadOrWriteMemory() : !I.mayWriteToMemory())
      continue;
    for (Instruction *Member : Group.Members)
      if (Member->comesBefore(&I) == Stores &&
          isModOrRefSet(Aliases.getModRefInfo(&I, MemoryLocation::get(Member))))
        return false;
  }
  return true;
}

namespace {
/// Accesses of one kind and size at constant distances from each other.
struct Family {
  Instruction *First;
  const SCEV *Origin;
  std::map<int64_t, Instruction *> ByOffset;
};
} // namespace

static SmallVector<Family, 0> findFamilies(ArrayRef<Instruction *> Accesses,
                                           ScalarEvolution &Evolution) {
  SmallVector<Family, 0> Result;
  for (Instruction *Access : Accesses) {
    const SCEV *Address = Evolution.getSCEV(getLoadStorePointerOperand(Access));
    auto Joins = [&](Family &Known) {
      if (Known.First->getOpcode() != Access->getOpcode() ||
          sizeOf(Known.First) != sizeOf(Access))
        return false;
      auto Offset = Evolution.computeConstantDifference(Address, Known.Origin);
      return Offset &&
             Known.ByOffset.emplace(Offset->getSExtValue(), Access).second;
    };
    if (none_of(reverse(Result), Joins))
      Result.push_back({Access, Address, {{0, Access}}});
  }
  return Result;
}

/// Cuts \p Run, accesses to consecutive elements, into groups.
static void cutIntoGroups(ArrayRef<Instruction *> Run, bool IsFull,
                          const LaneBuilder &B, BatchAAResults &Aliases,
                          SmallVectorImpl<AccessGroup> &Groups) {
  const int64_t Size = sizeOf(Run.front());
  const int64_t Stride =
      B.Analysis[getLoadStorePointerOperand(Run.front())].Stride.value_or(0);
  const bool HasFewFields =
      Stride > 0 && Stride % Size == 0 && Stride <= MostDenseFields * Size;
  auto Take = [&](size_t Count, bool IsDense) {
    AccessGroup Group{to_vector<4>(Run.take_front(Count)), nullptr, IsDense};
    if (Count > Run.size() || !canMeet(Group, Aliases))
      return false;
    Groups.push_back(std::move(Group));
    Run = Run.drop_front(Count);
    return true;
  };
  while (Run.size() > 1) {
    if (IsFull && HasFewFields && Take(Stride / Size, /*IsDense=*/true))
      continue;
    // One of a few fields is loaded well enough by itself.
    size_t Count = HasFewFields && isa<LoadInst>(Run.front())
                       ? 1
                       : std::min<size_t>(GroupBytes / Size, B.Width);
    while (Count > 1 && !Take(Count, /*IsDense=*/false))
      Count /= 2;
    if (Count == 1)
      Run = Run.drop_front();
  }
}

SmallVector<AccessGroup, 0>
findAccessGroups(BasicBlock &Block, bool IsFull, const LaneBuilder &B,
                 FunctionAnalysisManager &Analyses) {
  SmallVector<Instruction *> Accesses;
  for (Instruction &I : Block)
    if (gainsByGrouping(I, B.Analysis))
      Accesses.push_back(&I);
  SmallVector<AccessGroup, 0> Groups;
  if (Accesses.size() < 2)
    return Groups;
  Function &F = *Block.getParent();
  BatchAAResults Aliases(Analyses.getResult<AAManager>(F));
  for (const Family &Related :
       findFamilies(Accesses, Analyses.getResult<ScalarEvolutionAnalysis>(F))) {
    SmallVector<Instruction *> Run;
    for (auto [Offset, Access] : Related.ByOffset) {
      Run.push_back(Access);
      if (!Related.ByOffset.contains(Offset + sizeOf(Access)))
        cutIntoGroups(std::exchange(Run, {}), IsFull, B, Aliases, Groups);
    }
  }
  return Groups;
}

/// With N vectors, transposes each square of N × N elements that they hold side
/// by side, by log N rounds of the target's interleaving instructions.
static void transposeSquares(LaneBuilder &B, SmallVectorImpl<Value *> &Rows) {
  const unsigned Side = Rows.size();
  for (unsigned Round = 1; Round < Side; Round *= 2) {
    SmallVector<Value *> Next;
    for (unsigned Row = 0; Row < Side; ++Row) {
      SmallVector<int> Picks;
      for (unsigned At = 0; At < B.Width; ++At)
        Picks.push_back(At % 2 * B.Width + At / Side * Side +
                        (Row % 2 * Side + At % Side) / 2);
      Next.push_back(
          B.CreateShuffleVector(Rows[Row / 2], Rows[(Row + Side) / 2], Picks));
    }
    Rows = std::move(Next);
  }
}

namespace {
struct GroupEmitter {
  LaneBuilder &B;
  const AccessGroup &Group;
  const unsigned Fields = Group.Members.size();
  Type *Element = getLoadStoreType(Group.Leader);
  const Align Alignment = commonAlignment(getLoadStoreAlignment(Group.Leader),
                                          sizeOf(Group.Leader));

  SmallVector<Value *> addresses(unsigned Lanes);
  void load();
  void store();
};
} // namespace

/// Where the group begins in each of the first \p Lanes lanes.
SmallVector<Value *> GroupEmitter::addresses(unsigned Lanes) {
  Value *Pointer = getLoadStorePointerOperand(Group.Leader);
  Value *Back =
      B.getInt64((Group.Members.begin() - find(Group.Members, Group.Leader)) *
                 sizeOf(Group.Leader));
  Value *Masked =
      B.isFull() ? nullptr
                 : B.CreateSelect(B.Mask, B.CreatePtrAdd(B.wide(Pointer), Back),
                                  B.CreateVectorSplat(B.Width, B.Spare));
  SmallVector<Value *> Result;
  for (unsigned Lane = 0; Lane < Lanes; ++Lane)
    Result.push_back(
        Masked ? B.CreateExtractElement(Masked, Lane)
               : B.CreatePtrAdd(B.lane(Pointer, B.getInt64(Lane)), Back));
  return Result;
}

void GroupEmitter::load() {
  SmallVector<Value *> Columns;
  if (Group.IsDense) {
    Value *All =
        B.CreateAlignedLoad(FixedVectorType::get(Element, Fields * B.Width),
                            addresses(1).front(), Alignment);
    for (unsigned Field = 0; Field < Fields; ++Field)
      Columns.push_back(
          B.CreateShuffleVector(All, createStrideMask(Field, Fields, B.Width)));
  } else {
    const SmallVector<Value *> Records = addresses(B.Width);
    for (unsigned Row = 0; Row < Fields; ++Row) {
      SmallVector<Value *> Parts;
      for (unsigned Lane = Row; Lane < B.Width; Lane += Fields)
        Parts.push_back(B.CreateAlignedLoad(
            FixedVectorType::get(Element, Fields), Records[Lane], Alignment));
      Columns.push_back(Parts.size() == 1 ? Parts.front()
                                          : concatenateVectors(B, Parts));
    }
    transposeSquares(B, Columns);
  }
  for (auto [Member, Column] : zip_equal(Group.Members, Columns))
    B.define(Member, B.CreateBitCast(Column, B.wideType(Member->getType())));
}

void GroupEmitter::store() {
  SmallVector<Value *> Columns;
  for (Instruction *Member : Group.Members)
    Columns.push_back(
        B.CreateBitCast(B.wide(Member->getOperand(0)), B.wideType(Element)));
  if (Group.IsDense) {
    Value *All = B.CreateShuffleVector(concatenateVectors(B, Columns),
                                       createInterleaveMask(B.Width, Fields));
    B.CreateAlignedStore(All, addresses(1).front(), Alignment);
    return;
  }
  transposeSquares(B, Columns);
  for (auto [Lane, Record] : enumerate(addresses(B.Width)))
    B.CreateAlignedStore(
        B.CreateShuffleVector(
            Columns[Lane % Fields],
            createSequentialMask(Lane / Fields * Fields, Fields, 0)),
        Record, Alignment);
}

void widenGroup(LaneBuilder &B, const AccessGroup &Group) {
  GroupEmitter Emitter{B, Group};
  if (isa<StoreInst>(Group.Leader))
    Emitter.store();
  else
    Emitter.load();
}

} // namespace accel::widen
