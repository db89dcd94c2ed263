// Promotes memory at invariant addresses to registers.

#include "reader/Cells.h"

#include "accel/abi.h"
#include "emit/support/Reductions.h"
#include "reader/Variables.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

#include <map>

using namespace llvm;

namespace accel::reader {

/// A group of overlapping accesses that spans more than this stays in memory.
static constexpr int64_t MostBytes = 256;
static constexpr size_t MostCells = 2000;

struct Cells::Access {
  Use *Pointer;
  int64_t Begin, End;

  Instruction &user() const { return *cast<Instruction>(Pointer->getUser()); }
};

std::optional<int64_t> sizeOf(const Value *Variable, const DataLayout &Layout) {
  if (const auto *Slot = dyn_cast_if_present<AllocaInst>(Variable))
    return Slot->getAllocationSize(Layout);
  if (const auto *Global = dyn_cast_if_present<GlobalVariable>(Variable);
      Global && Global->getValueType()->isSized() &&
      !Global->hasExternalWeakLinkage())
    return Layout.getTypeAllocSize(Global->getValueType());
  return std::nullopt;
}

/// Resolves the clause items whose address has become invariant. Under
/// `independent`, privatizes the variables that are `private`.
bool Cells::placeItems() {
  Function &Body = Loop.body();
  bool Changed = false;
  for (CallInst *Call : placeholders(Body, Placeholder::Item)) {
    auto [Origin, Offset] = placeOf(Call->getOperand(0), Body.getDataLayout());
    Value *Bytes = Call->getOperand(1);
    const ClauseItem &Item =
        Loop.Original.Note
            .Items[cast<ConstantInt>(Call->getOperand(2))->getZExtValue()];
    Argument *Base = Loop.baseOf(Origin);
    if ((!Base && !isa<AllocaInst>(Origin)) || !Loop.isInvariant(Bytes))
      continue;
    Call->eraseFromParent();
    Changed = true;
    if (!Base)
      continue;
    const auto *Known = dyn_cast<ConstantInt>(Bytes);
    Items.push_back({&Item, Loop.indexOf(*Base), Offset,
                     Known ? Known->getSExtValue() : 0});
    if (Item.Op || !Item.IsWhole || !Loop.Original.Note.IsIndependent ||
        Offset != 0)
      continue;
    passGlobals();
    Loop.makePrivate(*Base, Bytes);
    Copied.push_back(Loop.indexOf(*Base));
  }
  return Changed;
}

Value *Cells::load(Value *Address, Type *Held, bool MayFault, bool IsWritten) {
  BodyBuilder &B = Loop.Host;
  const int64_t Bytes = Loop.body().getDataLayout().getTypeStoreSize(Held);
  Value *Room = B.temporary(16, 16, "room");
  B.CreateStore(B.getIntN(128, 0), Room);
  Value *Source =
      B.call("accel_prepare_load", B.getPtrTy(),
             {Address, B.getInt64(Bytes), B.getInt32(MayFault), Room});
  Value *IsThere = B.CreateIsNotNull(Source);
  // A written cell must be in the host's own memory. A cell behind a null
  // pointer is taken to be optional: no iteration will read it.
  constexpr int64_t NullPage = 4096;
  AreLoaded = B.CreateAnd(
      AreLoaded,
      IsWritten
          ? B.CreateICmpEQ(Source, Address)
          : B.CreateOr(IsThere, B.CreateICmpULT(
                                    B.CreatePtrToInt(Address, B.getInt64Ty()),
                                    B.getInt64(NullPage))));
  return B.CreateAlignedLoad(Held, B.CreateSelect(IsThere, Source, Room),
                             Align(1));
}

Cell &Cells::addCell(Argument &Base, int64_t Offset, Type *Held, bool IsWritten,
                     bool IsCertain) {
  const DataLayout &Layout = Loop.body().getDataLayout();
  const Input From = Loop.input(&Base);
  const int64_t Bytes = Layout.getTypeStoreSize(Held);
  for (const Cell &Old : All)
    if (Old.Base == Loop.indexOf(Base) && (IsWritten || Old.IsWritten) &&
        Old.Offset < Offset + Bytes && Offset < Old.Offset + Old.Bytes)
      throw Unsupported("it reaches '" + From.Name + "' in more than one way");

  BodyBuilder &B = Loop.Host;
  Cell New = {B.CreatePtrAdd(From.OnHost, B.getInt64(Offset)), nullptr,
              Loop.indexOf(Base), Offset, Bytes};
  const bool IsInside =
      Offset >= 0 && sizeOf(From.Variable, Layout) >= Offset + Bytes;
  New.Initial =
      B.CreateFreeze(IsInside && isUnaliased(From.Variable)
                         ? B.CreateAlignedLoad(Held, New.Address, Align(1))
                         : load(New.Address, Held, !IsInside, IsWritten));
  New.In = Loop.indexOf(*Loop.addInput({New.Initial, From.Name, IsWritten}));
  New.IsCertain = IsCertain;
  New.IsWritten = IsWritten;
  for (const PlacedItem &Item : Items)
    if (Item.Base == New.Base && Item.Offset <= Offset &&
        Offset + Bytes <= Item.Offset + Item.Bytes)
      New.Clause = Item.Of;
  return All.emplace_back(New);
}

using Fields = std::map<int64_t, Type *>;

/// Adds the numbers and pointers that \p Whole is made of.
static void addFields(Fields &Into, Type *Whole, int64_t Offset,
                      const DataLayout &Layout) {
  if (auto *Record = dyn_cast<StructType>(Whole)) {
    for (auto [Index, Part] : enumerate(Record->elements()))
      addFields(Into, Part,
                Offset +
                    Layout.getStructLayout(Record)->getElementOffset(Index),
                Layout);
  } else if (isa<ArrayType, FixedVectorType>(Whole)) {
    Type *Part = Whole->getContainedType(0);
    const int64_t Step = Layout.getTypeAllocSize(Part),
                  Bytes = Layout.getTypeStoreSize(Whole);
    for (int64_t Next = 0; Step && Next < std::min(Bytes, MostBytes);
         Next += Step)
      addFields(Into, Part, Offset + Next, Layout);
  } else if (Layout.getTypeStoreSize(Whole) <= 16 &&
             (!Whole->isIntegerTy() ||
              (Layout.isLegalInteger(Whole->getIntegerBitWidth())))) {
    // Prefer the narrowest type, and a non-integer: a copy may move anything as
    // an integer.
    Type *&Old = Into[Offset];
    auto Rank = [&](Type *Candidate) {
      return std::pair(Layout.getTypeStoreSize(Candidate).getFixedValue(),
                       Candidate->isIntegerTy());
    };
    if (!Old || Rank(Whole) < Rank(Old))
      Old = Whole;
  }
}

/// Partitions [Begin, End) into the known fields that fit, with integers in the
/// gaps.
static Fields divide(const Fields &Known, int64_t Begin, int64_t End,
                     const DataLayout &Layout, LLVMContext &Context) {
  Fields Parts;
  while (Begin < End) {
    auto Next = Known.upper_bound(Begin), Here = Known.find(Begin);
    const uint64_t Room =
        (Next == Known.end() ? End : std::min(Next->first, End)) - Begin;
    Type *Part =
        Here != Known.end() && Layout.getTypeStoreSize(Here->second) <= Room
            ? Here->second
            : Type::getIntNTy(Context,
                              8 * bit_floor(std::min<uint64_t>(Room, 8)));
    Parts[Begin] = Part;
    Begin += int64_t(Layout.getTypeStoreSize(Part));
  }
  return Parts;
}

/// Redirects the accesses to an alloca, which SROA then puts in registers.
bool Cells::promote(Argument &Base, ArrayRef<Access> Overlapping, Scope Which,
                    bool IsCertain) {
  Function &Body = Loop.body();
  const DataLayout &Layout = Body.getDataLayout();
  const Value *Variable = Loop.input(&Base).Variable;
  const int64_t Begin = Overlapping.front().Begin,
                End = std::ranges::max(Overlapping, {}, &Access::End).End;
  const bool IsWritten = any_of(
      Overlapping, [](const Access &Made) { return isWrite(*Made.Pointer); });
  const bool IsItem = any_of(Items, [&](const PlacedItem &Item) {
    return Item.Base == Loop.indexOf(Base);
  });
  if (End - Begin > MostBytes || All.size() > MostCells ||
      (Which == Scope::Vouched && !isUnaliased(Variable) &&
       (IsWritten ? !IsItem && !isa_and_present<AllocaInst>(Variable)
                  : !IsCertain)))
    return false;

  Fields Known;
  if (const auto *Slot = dyn_cast_if_present<AllocaInst>(Variable))
    addFields(Known, Slot->getAllocatedType(), 0, Layout);
  else if (Variable)
    addFields(Known, cast<GlobalVariable>(Variable)->getValueType(), 0, Layout);
  for (const Access &Made : Overlapping)
    if (isa<LoadInst, StoreInst>(Made.user()))
      addFields(Known, getLoadStoreType(&Made.user()), Made.Begin, Layout);

  IRBuilder<> Start(&Body.getEntryBlock().front());
  AllocaInst *Copy =
      Start.CreateAlloca(ArrayType::get(Start.getInt8Ty(), End - Begin));
  SmallVector<std::pair<size_t, Value *>> Written;
  auto At = [&](int64_t Offset) {
    return Start.CreatePtrAdd(Copy, Start.getInt64(Offset - Begin));
  };
  for (auto [Offset, Held] :
       divide(Known, Begin, End, Layout, Body.getContext())) {
    Cell &New = addCell(Base, Offset, Held, IsWritten, IsCertain);
    Value *Field = At(Offset);
    Start.CreateAlignedStore(Loop.argument(New.In), Field, Align(1));
    if (IsWritten)
      Written.emplace_back(
          All.size() - 1,
          IRBuilder<>(Loop.finish()).CreateAlignedLoad(Held, Field, Align(1)));
  }
  for (auto [Index, Result] : Written)
    All[Index].Out = Loop.addResult(Result);
  for (const Access &Made : Overlapping)
    *Made.Pointer = IRBuilder<>(&Made.user())
                        .CreatePtrAdd(Copy, Start.getInt64(Made.Begin - Begin));
  return true;
}

/// If \p Waits, skips a variable that also has other uses, since those may yet
/// become accesses at constant offsets.
bool Cells::promoteOnce(Scope Which, bool Waits) {
  Function &Body = Loop.body();
  MapVector<Argument *, SmallVector<Access>> Accesses;
  SmallPtrSet<Argument *, 8> UsedOtherwise;
  const auto Written = Loop.writtenBases();
  for (Instruction &I : instructions(Body)) {
    if (auto *Address = dyn_cast<GetElementPtrInst>(&I);
        Address && Address->hasAllConstantIndices())
      continue;
    for (Use &Operand : I.operands()) {
      if (!Operand->getType()->isPointerTy())
        continue;
      auto [Origin, Offset] = placeOf(Operand, Body.getDataLayout());
      Argument *Base = Loop.baseOf(Origin);
      if (!Base)
        continue;
      auto *Bytes = is_contained(pointersOf(I), &Operand) && !I.isVolatile() &&
                            !I.isAtomic()
                        ? dyn_cast<ConstantInt>(bytesOf(I))
                        : nullptr;
      if (Bytes)
        Accesses[Base].push_back(
            {&Operand, Offset, Offset + Bytes->getSExtValue()});
      else
        UsedOtherwise.insert(Base);
    }
  }

  const DominatorTree Dominators(Body);
  const BasicBlock *Last = Loop.finish()->getParent();
  bool Changed = false;
  for (auto &[Base, Own] : Accesses) {
    const Value *Variable = Loop.input(Base).Variable;
    const bool IsShared = Variable && (UsedOtherwise.contains(Base) ||
                                       Loop.input(Base).HasDerivedInputs);
    if ((IsShared &&
         (Waits ||
          Which < (Written.contains(Base) ? Scope::All : Scope::Scalars))) ||
        (Which == Scope::Unaliased && !isUnaliased(Variable)))
      continue;
    std::ranges::sort(Own, {}, &Access::Begin);
    for (ArrayRef<Access> Rest = Own; !Rest.empty();) {
      size_t Count = 1;
      for (int64_t End = Rest[0].End;
           Count < Rest.size() && Rest[Count].Begin < End; ++Count)
        End = std::max(End, Rest[Count].End);
      ArrayRef<Access> Overlapping = Rest.take_front(Count);
      Rest = Rest.drop_front(Count);
      Changed |=
          promote(*Base, Overlapping, Which,
                  any_of(Overlapping, [&](const Access &Made) {
                    return Dominators.dominates(Made.user().getParent(), Last);
                  }));
    }
  }
  return Changed;
}

/// Marks as invariant the cells whose new value is just the old one.
bool Cells::settleUnchanged() {
  bool Changed = false;
  for (Cell &Kept : All) {
    Argument *In = Loop.argument(Kept.In);
    if (Kept.Out && Loop.finish()->getOperand(*Kept.Out) == In) {
      Loop.finish()->setOperand(*Kept.Out, PoisonValue::get(In->getType()));
      Kept.Out.reset();
      Loop.input(In).IsCarried = false;
      Changed = true;
    }
  }
  return Changed;
}

void Cells::promote(Scope Which) {
  for (bool Changed = true; Changed; Loop.simplify()) {
    // One step per round: equal addresses must be merged before they are
    // loaded.
    Changed = placeItems() || Loop.hoistInvariants(Which != Scope::All) ||
              promoteOnce(Which, /*Waits=*/true) || settleUnchanged() ||
              promoteOnce(Which, /*Waits=*/false);
  }
}

void Cells::copyReductions() {
  const DataLayout &Layout = Loop.body().getDataLayout();
  for (const auto &[Of, Index, Offset, Bytes] : Items) {
    Argument *Base = Loop.argument(Index);
    Type *Number = typeOf(Of->Type, Base->getContext());
    if (!Loop.Original.Note.IsIndependent || !Of->Op || !Number ||
        Base->use_empty() || Bytes > MostBytes ||
        sizeOf(Loop.input(Base).Variable, Layout) != Bytes ||
        is_contained(map_range(All, std::mem_fn(&Cell::Base)), Index))
      continue;
    Instruction *Copy = Loop.makePrivate(*Base, Loop.Host.getInt64(Bytes));
    IRBuilder<> Start(Copy->getNextNode()), End(Loop.finish());
    const plan::Reducer How = {*Of->Op, Of->Type};
    for (int64_t At = 0; At < Bytes; At += accel::bytesOf(How.Type)) {
      Value *Own = Start.CreatePtrAdd(Copy, Start.getInt64(At)),
            *Total = End.CreatePtrAdd(Base, End.getInt64(At));
      Start.CreateStore(identity(How, Base->getContext()).Value, Own);
      End.CreateStore(combine(End, How, {End.CreateLoad(Number, Total)},
                              {End.CreateLoad(Number, Own)})
                          .Value,
                      Total);
    }
  }
}

void Cells::passGlobals() {
  Function &Body = Loop.body();
  IRBuilder<> Start(&*Body.getEntryBlock().getFirstInsertionPt());
  for (Instruction &I : instructions(Body))
    for (Use &Operand : I.operands()) {
      if (auto *Call = dyn_cast<CallBase>(&I);
          !isa<GlobalValue, ConstantExpr>(Operand) || I.isEHPad() ||
          (Call && (Call->isCallee(&Operand) || Call->isInlineAsm() ||
                    Call->getIntrinsicID() == Intrinsic::threadlocal_address ||
                    Call->getIntrinsicID() == Intrinsic::eh_typeid_for)))
        continue;
      auto [Origin, Offset] = Operand->getType()->isPointerTy()
                                  ? placeOf(Operand, Body.getDataLayout())
                                  : Place{Operand, 0};
      auto *Global = dyn_cast<GlobalValue>(Origin);
      Value *Passed =
          Global ? Loop.inputFor(*Global) : Loop.addInput({Origin, ""});
      Operand =
          Offset ? Start.CreatePtrAdd(Passed, Start.getInt64(Offset)) : Passed;
    }
}

void Cells::finishItems() {
  bool IsInMemory = false;
  for (CallInst *Unplaced : placeholders(Loop.body(), Placeholder::Item)) {
    Unplaced->eraseFromParent();
    IsInMemory = true;
  }
  for (const PlacedItem &Item : Items)
    IsInMemory |= Loop.usesMemoryAt(*Loop.argument(Item.Base));
  if (IsInMemory && Loop.Original.Note.IsIndependent)
    throw Unsupported("an item of its 'reduction' or 'private' is reached "
                      "through a pointer or a subscript that varies");
}

void Cells::store(const Cell &Which, Value *New) {
  BodyBuilder &B = Loop.Host;
  if (!isUnaliased(Loop.input(Loop.argument(Which.Base)).Variable))
    B.call("accel_host_access", B.getVoidTy(),
           {Which.Address, B.getInt64(Which.Bytes), B.getInt64(1),
            B.getInt64(0), B.getInt64(ACCEL_HOST_WRITE)});
  B.CreateAlignedStore(New, Which.Address, Align(1));
}

bool Cells::mayBeAliased(const Cell &Which) const {
  Argument *Base = Loop.argument(Which.Base);
  const Value *Variable = Loop.input(Base).Variable;
  const auto *Global = dyn_cast_if_present<GlobalVariable>(Variable);
  return !(Global && Global->isConstant()) &&
         (!isUnaliased(Variable) || Loop.usesMemoryAt(*Base));
}

} // namespace accel::reader
