// Widens loads and stores. None touches an inactive lane's bytes outside of
// private memory, except that a load may read the gaps between the elements of
// two active lanes.

#include "emit/widen/LaneBuilder.h"
#include "emit/widen/Steps.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace accel::widen {
namespace {

/// One load or store. The members that emit it return a load's wide value.
class Access {
public:
  Access(LaneBuilder &B, Instruction &Old)
      : B(B), Old(Old), Pointer(getLoadStorePointerOperand(&Old)),
        Element(getLoadStoreType(&Old)), Alignment(getLoadStoreAlignment(&Old)),
        Size(Old.getDataLayout().getTypeAllocSize(Element)),
        Stored(isa<StoreInst>(Old) ? Old.getOperand(0) : nullptr),
        Target(B.Machine.getTargetTransformInfo(*Old.getFunction())) {}

  Value *emit();

private:
  bool hasMasking() const;
  bool hasMaskRegisters() const;
  bool hasScattering() const;
  Value *advance(Value *Base, int64_t Elements);
  Align alignmentAt(int64_t Elements) const;
  Value *finish(Instruction *New);
  Value *whole(Value *Base, Value *Data, Align At);
  Value *run(Value *Base, Value *Data, Value *Mask, Align At);
  Value *contiguous(Value *Base);
  Value *reversed();
  Value *loadAcrossGaps(unsigned Step);
  Value *maskGaps(unsigned Step);
  Value *atLane(Value *Lane);
  Value *eachLane();
  Value *scattered(Value *Pointers);
  Value *contiguousIfItIs();
  Value *blendInto(Value *Base, Value *Lanes);
  bool isWorthSelecting(const PrivateCell &Cell) const;
  Value *selectAmong(const PrivateCell &Cell);

  LaneBuilder &B;
  Instruction &Old;
  Value *Pointer;
  Type *Element;
  Align Alignment;
  int64_t Size;
  /// The old value that is stored; null for a load.
  Value *Stored;
  TargetTransformInfo Target;
};

} // namespace

bool isPlainAccess(const Instruction &Access) {
  Type *Element = getLoadStoreType(&Access);
  const DataLayout &Layout = Access.getDataLayout();
  const uint64_t Size = Layout.getTypeAllocSize(Element);
  return !Access.isVolatile() && !Access.isAtomic() &&
         VectorType::isValidElementType(Element) && Size <= 8 &&
         Layout.getTypeSizeInBits(Element) == Size * 8;
}

/// Whether the target masks such an access without a branch for each lane.
bool Access::hasMasking() const {
  Type *Wide = B.wideType(Element);
  unsigned Space = Pointer->getType()->getPointerAddressSpace();
  return Stored ? Target.isLegalMaskedStore(Wide, Alignment, Space)
                : Target.isLegalMaskedLoad(Wide, Alignment, Space);
}

bool Access::hasMaskRegisters() const {
  return Target.isTypeLegal(B.Mask->getType());
}

/// Whether the target has an instruction for such a gather or scatter.
bool Access::hasScattering() const {
  auto *Wide = cast<VectorType>(B.wideType(Element));
  return Stored ? Target.isLegalMaskedScatter(Wide, Alignment) &&
                      !Target.forceScalarizeMaskedScatter(Wide, Alignment)
                : Target.isLegalMaskedGather(Wide, Alignment) &&
                      !Target.forceScalarizeMaskedGather(Wide, Alignment);
}

Value *Access::advance(Value *Base, int64_t Elements) {
  return B.CreatePtrAdd(Base, B.getInt64(Elements * Size));
}

Align Access::alignmentAt(int64_t Elements) const {
  return commonAlignment(Alignment, Elements * Size);
}

/// Gives New the old alias information.
Value *Access::finish(Instruction *New) {
  New->setAAMetadata(Old.getAAMetadata());
  New->setMetadata(LLVMContext::MD_tbaa_struct, nullptr);
  return Stored ? nullptr : New;
}

Value *Access::whole(Value *Base, Value *Data, Align At) {
  if (Stored)
    return finish(B.CreateAlignedStore(Data, Base, At));
  return finish(B.CreateAlignedLoad(B.wideType(Element), Base, At));
}

/// Accesses consecutive elements from Base, one for each lane.
Value *Access::run(Value *Base, Value *Data, Value *Mask, Align At) {
  if (B.isFull())
    return whole(Base, Data, At);
  auto Masked = [&] {
    return finish(
        Stored ? B.CreateMaskedStore(Data, Base, At, Mask)
               : B.CreateMaskedLoad(B.wideType(Element), Base, At, Mask));
  };
  // AVX2's masked store is microcoded on AMD's processors.
  if (hasMasking() && (!Stored || hasMaskRegisters()))
    return Masked();
  return B.choose(B.all(Mask), [&] { return whole(Base, Data, At); }, Masked);
}

Value *Access::contiguous(Value *Base) {
  return run(Base, Stored ? B.wide(Stored) : nullptr, B.Mask, alignmentAt(1));
}

Value *Access::reversed() {
  Value *Base = advance(B.get(Pointer), 1 - int64_t{B.Width});
  Value *Data = Stored ? B.CreateVectorReverse(B.wide(Stored)) : nullptr;
  Value *Result =
      run(Base, Data, B.CreateVectorReverse(B.Mask), alignmentAt(1));
  return Result ? B.CreateVectorReverse(Result) : nullptr;
}

/// Loads every Step-th element, for all lanes, with two wide loads. One begins
/// at the first lane's element and the other ends at the last's, so neither can
/// fault.
Value *Access::loadAcrossGaps(unsigned Step) {
  unsigned Count = B.Width / 2 * Step;
  Type *Half = FixedVectorType::get(Element, Count);
  Value *Low = B.CreateAlignedLoad(Half, B.get(Pointer), alignmentAt(1));
  Value *High = B.CreateAlignedLoad(
      Half, advance(B.get(Pointer), Count - Step + 1), alignmentAt(1));
  SmallVector<int> Picks;
  for (unsigned Lane = 0; Lane < B.Width; ++Lane)
    Picks.push_back(Lane * Step + (Lane < B.Width / 2 ? 0 : Step - 1));
  return B.CreateShuffleVector(Low, High, Picks);
}

/// Accesses every Step-th element under a mask that leaves out the others.
Value *Access::maskGaps(unsigned Step) {
  SmallVector<int> Spread(size_t{B.Width} * Step, B.Width);
  for (unsigned Lane = 0; Lane < B.Width; ++Lane)
    Spread[size_t{Lane} * Step] = Lane;
  Value *Mask = B.CreateShuffleVector(
      B.Mask, Constant::getNullValue(B.Mask->getType()), Spread);
  if (Stored) {
    Value *Data = B.CreateShuffleVector(B.wide(Stored), Spread);
    return finish(
        B.CreateMaskedStore(Data, B.get(Pointer), alignmentAt(1), Mask));
  }
  Value *Data =
      finish(B.CreateMaskedLoad(FixedVectorType::get(Element, Spread.size()),
                                B.get(Pointer), alignmentAt(1), Mask));
  return B.CreateShuffleVector(Data, createStrideMask(0, Step, B.Width));
}

/// The scalar access of one lane.
Value *Access::atLane(Value *Lane) {
  Value *Address = B.lane(Pointer, Lane);
  if (Stored)
    return finish(
        B.CreateAlignedStore(B.lane(Stored, Lane), Address, Alignment));
  return finish(B.CreateAlignedLoad(Element, Address, Alignment));
}

/// With all lanes active and addresses in scalar registers, scalar accesses
/// beat a gather or a scatter.
Value *Access::eachLane() {
  Value *Result = Stored ? nullptr : PoisonValue::get(B.wideType(Element));
  for (unsigned Lane = 0; Lane < B.Width; ++Lane)
    if (Value *One = atLane(B.getInt64(Lane)))
      Result = B.CreateInsertElement(Result, One, Lane);
  return Result;
}

Value *Access::scattered(Value *Pointers) {
  Value *Mask = B.Mask;
  // Point the inactive lanes at a spare word, so that no lane needs a branch.
  if (!B.isFull() && !hasScattering()) {
    Pointers =
        B.CreateSelect(Mask, Pointers, B.CreateVectorSplat(B.Width, B.Spare));
    Mask = nullptr;
  }
  if (Stored)
    return finish(
        B.CreateMaskedScatter(B.wide(Stored), Pointers, alignmentAt(1), Mask));
  return finish(B.CreateMaskedGather(B.wideType(Element), Pointers,
                                     alignmentAt(1), Mask));
}

/// Tests at run time whether the lanes' addresses are consecutive.
Value *Access::contiguousIfItIs() {
  Value *Pointers = B.wide(Pointer);
  Value *Frozen = B.CreateFreeze(Pointers);
  Value *Base = B.CreateExtractElement(Frozen, uint64_t{0});
  Value *Strays = B.CreateICmpNE(Frozen, B.ramp(Base, B.getInt64(Size)));
  return B.choose(
      B.CreateNot(B.any(B.CreateAnd(B.Mask, Strays))),
      [&] { return contiguous(Base); }, [&] { return scattered(Pointers); });
}

/// Accesses a vector of private memory, which needs no mask: the other lanes'
/// elements exist, and no other thread sees them.
Value *Access::blendInto(Value *Base, Value *Lanes) {
  Value *Held = B.CreateAlignedLoad(B.wideType(Element), Base, Alignment);
  if (!Stored)
    return Held;
  B.CreateAlignedStore(B.CreateSelect(Lanes, B.wide(Stored), Held), Base,
                       Alignment);
  return nullptr;
}

/// Whether a pass over the whole array takes fewer instructions than a gather
/// or a scatter, which take several for each lane.
bool Access::isWorthSelecting(const PrivateCell &Cell) const {
  constexpr uint64_t MostElements = 64, MostVectors = 4;
  const uint64_t Count = Cell.Array->getAllocatedType()->getArrayNumElements();
  const uint64_t VectorBits =
      Target.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector);
  return Count > 0 && Count <= MostElements &&
         Count * Size * 8 <= MostVectors * VectorBits;
}

/// Visits every element of a small private array, in the lanes that name it.
Value *Access::selectAmong(const PrivateCell &Cell) {
  Value *Index =
      B.CreateTrunc(B.wide(Cell.Index), B.wideType(B.getIntNTy(Size * 8)));
  Value *Result = nullptr;
  for (uint64_t At = 0;
       At < Cell.Array->getAllocatedType()->getArrayNumElements(); ++At) {
    Value *Names =
        B.CreateICmpEQ(Index, ConstantInt::get(Index->getType(), At));
    Value *Held = blendInto(advance(B.get(Cell.Array), At * B.Width),
                            B.CreateLogicalAnd(B.Mask, Names));
    Result = Result ? B.CreateSelect(Names, Held, Result) : Held;
  }
  return Result;
}

Value *Access::emit() {
  if (!isPlainAccess(Old))
    return B.replicate(Old);
  if (std::optional<PrivateCell> Cell = privateCell(Pointer)) {
    if (B.Analysis.isUniform(Cell->Index))
      return blendInto(B.get(Pointer), B.Mask);
    if (isWorthSelecting(*Cell))
      return selectAmong(*Cell);
  }
  LaneUniformity Address = B.Analysis[Pointer];
  if (Address.Is == LaneUniformity::Uniform)
    return atLane(B.lastActiveLane());
  if (Address.Is == LaneUniformity::Varying)
    return B.Analysis.likelyStride(Pointer) == Size
               ? contiguousIfItIs()
               : scattered(B.wide(Pointer));

  int64_t Stride = Address.Stride.value_or(0);
  int64_t Step = Stride % Size == 0 ? Stride / Size : 0;
  if (Step == 1)
    return contiguous(B.get(Pointer));
  if (Step == -1)
    return reversed();
  // Wide accesses pay while a register still holds several lanes' elements.
  if (Step > 1 && Step <= 4 && Step < B.Width) {
    if (B.isFull() && !Stored)
      return loadAcrossGaps(Step);
    if (hasMasking() && (!B.isFull() || hasMaskRegisters()))
      return maskGaps(Step);
  }
  if (B.isFull())
    return eachLane();
  return scattered(B.wide(Pointer));
}

Value *widenAccess(LaneBuilder &B, Instruction &Old) {
  return Access(B, Old).emit();
}

} // namespace accel::widen
