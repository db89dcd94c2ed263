// Privatizes the allocas that could not become registers: gives each lane a
// copy.
//
//   double t[n];  t[k]   =>   double t[n][Width];  t[k][lane]
//
// Interleaving the copies like this makes an access with a uniform index
// contiguous. It is legal only if every access is to one aligned element of the
// same size; otherwise the copies lie one after the other.

#include "emit/widen/Steps.h"

#include "llvm/Analysis/Utils/Local.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace accel::widen {
namespace {

/// What is done with the address of an alloca.
struct Uses {
  SmallVector<Instruction *> Accesses;
  bool HasOthers = false;
};

} // namespace

/// Marks the address of an element of an interleaved array.
static constexpr StringLiteral CellMetadata = "accel.cell";

static Uses findUses(AllocaInst &Alloca) {
  Uses Result;
  SmallVector<Value *> Pointers = {&Alloca};
  while (!Pointers.empty())
    for (Use &U : Pointers.pop_back_val()->uses()) {
      auto *User = cast<Instruction>(U.getUser());
      if (auto *Offset = dyn_cast<GetElementPtrInst>(User)) {
        Pointers.push_back(Offset);
      } else if (isa<LoadInst>(User) ||
                 (isa<StoreInst>(User) &&
                  U.getOperandNo() == StoreInst::getPointerOperandIndex())) {
        Result.Accesses.push_back(User);
      } else {
        Result.HasOthers = true;
      }
    }
  return Result;
}

static uint64_t accessSize(const Instruction *Access) {
  return Access->getDataLayout().getTypeStoreSize(getLoadStoreType(Access));
}

/// The size in which the alloca under Pointer is accessed, if there is one.
static std::optional<uint64_t> privateElementSize(Value *Pointer) {
  auto *Alloca = dyn_cast<AllocaInst>(getUnderlyingObject(Pointer));
  if (!Alloca)
    return std::nullopt;
  Uses All = findUses(*Alloca);
  return All.Accesses.empty() ? 8 : bit_floor(accessSize(All.Accesses[0]));
}

/// Rewrites a memset or memcpy as loads and stores, if it is short or private.
static void expand(MemIntrinsic &Call) {
  constexpr uint64_t MaxUnrolled = 16;
  auto *Copy = dyn_cast<MemCpyInst>(&Call);
  auto *Fill = dyn_cast<MemSetInst>(&Call);
  auto *Length = dyn_cast<ConstantInt>(Call.getLength());
  if ((!Copy && !Fill) || !Length || Call.isVolatile())
    return;
  std::optional<uint64_t> Private = privateElementSize(Call.getRawDest());
  if (!Private && Copy)
    Private = privateElementSize(Copy->getRawSource());
  uint64_t Size = MinAlign(Length->getZExtValue(), Private.value_or(8) | 8);
  uint64_t Count = Length->getZExtValue() / Size;
  if (Count > MaxUnrolled && !Private)
    return;

  IRBuilder<> B(&Call);
  Type *Piece = B.getIntNTy(Size * 8);
  auto Move = [&](Value *Index) {
    Value *Data = nullptr;
    if (Copy)
      Data = B.CreateAlignedLoad(
          Piece, B.CreateGEP(Piece, Copy->getRawSource(), Index),
          commonAlignment(Copy->getSourceAlign().valueOrOne(), Size));
    else
      Data = B.CreateMul(B.CreateZExt(Fill->getValue(), Piece),
                         B.getInt(APInt::getSplat(Size * 8, APInt(8, 1))));
    B.CreateAlignedStore(
        Data, B.CreateGEP(Piece, Call.getRawDest(), Index),
        commonAlignment(Call.getDestAlign().valueOrOne(), Size));
  };
  if (Count > MaxUnrolled) {
    auto [Body, Index] =
        SplitBlockAndInsertSimpleForLoop(B.getInt64(Count), Call.getIterator());
    B.SetInsertPoint(Body);
    Move(Index);
  } else {
    for (uint64_t Index = 0; Index < Count; ++Index)
      Move(B.getInt64(Index));
  }
  Call.eraseFromParent();
}

/// The element size of an alloca that is only accessed one aligned element at a
/// time.
static std::optional<uint64_t> cellSize(const AllocaInst &Alloca,
                                        const Uses &All) {
  if (All.HasOthers || All.Accesses.empty())
    return std::nullopt;
  uint64_t Size = accessSize(All.Accesses[0]);
  auto IsCell = [&](const Instruction *Access) {
    return accessSize(Access) == Size && getLoadStoreAlignment(Access) >= Size;
  };
  if (!isPowerOf2_64(Size) || Alloca.getAlign() < Size ||
      !all_of(All.Accesses, IsCell))
    return std::nullopt;
  return Size;
}

/// The bytes from the start of its alloca to \p Pointer.
static Value *offsetOf(IRBuilderBase &B, Value *Pointer) {
  auto *Step = dyn_cast<GetElementPtrInst>(Pointer);
  return Step ? B.CreateAdd(offsetOf(B, Step->getPointerOperand()),
                            emitGEPOffset(&B, Step->getDataLayout(), Step))
              : B.getInt64(0);
}

/// Replaces Alloca by this lane's part of a larger one, interleaved if
/// possible.
static void distribute(AllocaInst &Alloca, Value *Lane, unsigned Width) {
  Uses All = findUses(Alloca);
  std::optional<uint64_t> Cell = cellSize(Alloca, All);
  uint64_t Bytes =
      alignTo(Alloca.getAllocationSize(Alloca.getDataLayout())->getFixedValue(),
              Alloca.getAlign());
  IRBuilder<> B(&Alloca);
  Type *Part = Cell ? cast<Type>(B.getIntNTy(*Cell * 8))
                    : ArrayType::get(B.getInt8Ty(), Bytes);
  Type *Row = ArrayType::get(Part, Width);
  AllocaInst *Shared =
      B.CreateAlloca(Cell ? ArrayType::get(Row, Bytes / *Cell) : Row);
  Shared->setAlignment(std::max(Alloca.getAlign(), Align(64)));
  Shared->takeName(&Alloca);
  Value *Own = B.CreateGEP(Part, Shared, Lane);
  if (!Cell)
    All.Accesses.clear();
  for (Instruction *Access : All.Accesses) {
    B.SetInsertPoint(Access);
    Use &Pointer = Access->getOperandUse(isa<StoreInst>(Access));
    Value *Index = B.CreateAShr(offsetOf(B, Pointer), Log2_64(*Cell), "",
                                /*isExact=*/true);
    auto *Element = B.Insert(GetElementPtrInst::Create(Row, Own, Index));
    Element->setMetadata(CellMetadata, MDNode::get(B.getContext(), {}));
    Pointer = Element;
    setLoadStoreAlignment(Access, Align(*Cell));
  }
  Alloca.replaceAllUsesWith(Own);
  Alloca.eraseFromParent();
}

std::optional<PrivateCell> privateCell(Value *Pointer) {
  auto *Element = dyn_cast<GetElementPtrInst>(Pointer);
  if (!Element || !Element->hasMetadata(CellMetadata))
    return std::nullopt;
  return PrivateCell{cast<AllocaInst>(getUnderlyingObject(Element)),
                     Element->getOperand(1)};
}

void prepareMemory(Function &F, unsigned Width) {
  SmallVector<MemIntrinsic *> Calls;
  SmallVector<AllocaInst *> Allocas;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    // These hold for one lane, but not for the group.
    if (isa<LifetimeIntrinsic, AssumeInst>(I))
      I.eraseFromParent();
    else if (auto *Call = dyn_cast<MemIntrinsic>(&I))
      Calls.push_back(Call);
    else if (auto *Alloca = dyn_cast<AllocaInst>(&I))
      Allocas.push_back(Alloca);
  }
  for (AllocaInst *Alloca : reverse(Allocas))
    if (Alloca != &F.front().front())
      Alloca->moveBefore(F.front().begin());
  for (MemIntrinsic *Call : Calls)
    expand(*Call);
  for (AllocaInst *Alloca : Allocas)
    distribute(*Alloca, F.getArg(0), Width);
}

} // namespace accel::widen
