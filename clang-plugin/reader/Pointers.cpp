// What an iteration accesses, and where its pointers lead.

#include "reader/Pointers.h"
#include "reader/Calls.h"
#include "reader/Slice.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace accel::reader {

SmallVector<Use *, 2> pointersOf(Instruction &I) {
  if (isa<MemTransferInst>(I))
    return {&I.getOperandUse(0), &I.getOperandUse(1)};
  if (isa<LoadInst, MemIntrinsic>(I))
    return {&I.getOperandUse(0)};
  if (isa<StoreInst>(I))
    return {&I.getOperandUse(1)};
  return {};
}

bool isWrite(const Use &Pointer) {
  return isa<StoreInst>(Pointer.getUser()) ||
         (isa<MemIntrinsic>(Pointer.getUser()) && Pointer.getOperandNo() == 0);
}

Value *bytesOf(Instruction &I) {
  if (auto *Call = dyn_cast<MemIntrinsic>(&I))
    return Call->getLength();
  return ConstantInt::get(
      Type::getInt64Ty(I.getContext()),
      I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I)));
}

Targets::Targets(const Value *Pointer) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
  for (const Value *Object : Objects)
    if (isa<AllocaInst>(Object) || isAllocation(Object))
      Private.push_back(Object);
    else
      MayBeShared |= !isa<ConstantPointerNull, UndefValue>(Object);
}

Origin originOf(const Value *Pointer) {
  for (Origin Found; Found.Loads < 8; ++Found.Loads) {
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
    if (const auto *Input = find_if(Objects, IsaPred<Argument>);
        Input != Objects.end())
      return {cast<Argument>(*Input), Found.Loads};
    const auto *Load = find_if(Objects, IsaPred<LoadInst>);
    if (Load == Objects.end())
      break;
    Pointer = cast<LoadInst>(*Load)->getPointerOperand();
  }
  return {};
}

std::string nameOf(Origin From, Iteration &Loop) {
  return From.Root ? Loop.input(From.Root).Name : "a pointer";
}

/// The select between two objects that \p Pointer is based on, or null.
static SelectInst *choiceUnder(Value *Pointer) {
  while (auto *Address = dyn_cast<GetElementPtrInst>(Pointer))
    Pointer = Address->getPointerOperand();
  auto *Choice = dyn_cast<SelectInst>(Pointer);
  return Choice && getUnderlyingObject(Choice->getTrueValue()) !=
                       getUnderlyingObject(Choice->getFalseValue())
             ? Choice
             : nullptr;
}

/// Computes \p Pointer from \p Base in place of the select under it.
static Value *rebase(IRBuilderBase &B, Value *Pointer, Value *Base) {
  if (isa<SelectInst>(Pointer))
    return Base;
  Instruction *Copy = cast<Instruction>(Pointer)->clone();
  Copy->setOperand(0, rebase(B, Copy->getOperand(0), Base));
  return B.Insert(Copy);
}

void splitChoices(Function &Body) {
  SmallVector<Instruction *> Pending(make_pointer_range(instructions(Body)));
  while (!Pending.empty()) {
    Instruction *I = Pending.pop_back_val();
    Value *Pointer = getLoadStorePointerOperand(I);
    SelectInst *Choice = Pointer ? choiceUnder(Pointer) : nullptr;
    if (!Choice)
      continue;
    std::array<Instruction *, 2> Ends = {};
    SplitBlockAndInsertIfThenElse(Choice->getCondition(), I, &Ends[0],
                                  &Ends[1]);
    PHINode *Loaded =
        isa<LoadInst>(I) ? IRBuilder<>(I).CreatePHI(I->getType(), 2) : nullptr;
    for (auto [Index, End] : enumerate(Ends)) {
      IRBuilder<> B(End);
      Instruction *Copy = I->clone();
      pointersOf(*Copy).front()->set(
          rebase(B, Pointer, Choice->getOperand(1 + Index)));
      Pending.push_back(B.Insert(Copy));
      if (Loaded)
        Loaded->addIncoming(Copy, End->getParent());
    }
    if (Loaded)
      I->replaceAllUsesWith(Loaded);
    I->eraseFromParent();
  }
}

/// The phi that \p I loads through, if it chooses among fixed places and the
/// load can move to the start of its block.
static PHINode *mergedAddressOf(Instruction &I) {
  auto *Load = dyn_cast<LoadInst>(&I);
  auto *Merge = Load && Load->isSimple()
                    ? dyn_cast<PHINode>(Load->getPointerOperand())
                    : nullptr;
  BasicBlock &Block = *I.getParent();
  return Merge && Merge->getParent() == &Block && !Block.isEHPad() &&
                 all_of(Merge->incoming_values(),
                        [](const Value *Address) {
                          return isa<Argument, GlobalVariable>(
                              Address->stripInBoundsConstantOffsets());
                        }) &&
                 none_of(make_range(Block.begin(), I.getIterator()),
                         std::mem_fn(&Instruction::mayHaveSideEffects))
             ? Merge
             : nullptr;
}

void splitMergedLoads(Function &Body) {
  for (Instruction *I : to_vector(make_pointer_range(
           make_filter_range(instructions(Body), mergedAddressOf)))) {
    PHINode *Merge = cast<PHINode>(I->getOperand(0));
    for (unsigned Edge = 0; Edge < Merge->getNumIncomingValues(); ++Edge)
      if (BasicBlock *From = Merge->getIncomingBlock(Edge);
          !From->getSingleSuccessor())
        SplitEdge(From, Merge->getParent());
    PHINode *Loaded = IRBuilder<>(Merge).CreatePHI(I->getType(), 2);
    for (auto [Address, From] :
         zip(Merge->incoming_values(), Merge->blocks())) {
      Instruction *Copy = IRBuilder<>(From->getTerminator()).Insert(I->clone());
      Copy->setOperand(0, Address);
      Loaded->addIncoming(Copy, From);
    }
    I->replaceAllUsesWith(Loaded);
    I->eraseFromParent();
    if (Merge->use_empty())
      Merge->eraseFromParent();
  }
}

void requireDistinctWrites(Iteration &Loop) {
  Function &Body = Loop.body();
  for (Instruction &I : instructions(Body))
    for (Use *Pointer : pointersOf(I)) {
      if (!isWrite(*Pointer) || I.isAtomic() || !Targets(*Pointer).MayBeShared)
        continue;
      const Slice Deciding(Body, {Pointer->get(), bytesOf(I)}, I.getParent());
      if (any_of(Deciding.instructions(),
                 [](auto *J) { return isOpaque(*J); }) ||
          any_of(Body.args(), [&](const Argument &Parameter) {
            return !Loop.isInvariant(&Parameter) &&
                   Deciding.contains(&Parameter);
          }))
        continue;
      const Origin From = originOf(*Pointer);
      const std::string Name = nameOf(From, Loop);
      const std::string Reason =
          "its iterations depend on each other through '" + Name + "'";
      constexpr uint64_t LargestScratch = 4096;
      if (const auto *Local = dyn_cast_if_present<AllocaInst>(
              From.Root && !From.Loads ? Loop.input(From.Root).Variable
                                       : nullptr);
          Local &&
          Local->getAllocationSize(Body.getDataLayout()) <= LargestScratch)
        throw Unsupported(Reason +
                          "; if that is scratch, declare it inside the loop");
      throw Sequential(Reason);
    }
}

static void forgetSelfPointers(AllocaInst &Object) {
  const DataLayout &Layout = Object.getDataLayout();
  SmallVector<Instruction *> Addresses = {&Object}, Loads, Kept;
  for (size_t Next = 0; Next < Addresses.size(); ++Next)
    for (Use &U : Addresses[Next]->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst>(I))
        Addresses.push_back(I);
      else if (isa<LoadInst>(I))
        Loads.push_back(I);
      else if (isa<StoreInst>(I) && U.getOperandNo() == 0)
        Kept.push_back(I);
      else if (!isWrite(U) && !I->isLifetimeStartOrEnd())
        return;
    }
  auto MayBeRead = [&](Instruction *Store) {
    const Place To = placeOf(Store->getOperand(1), Layout);
    return To.Base != &Object || any_of(Loads, [&](Instruction *Load) {
             const Place From = placeOf(Load->getOperand(0), Layout);
             return From.Base != &Object ||
                    (From.Offset < To.Offset + Layout.getPointerSize() &&
                     To.Offset <
                         From.Offset +
                             cast<ConstantInt>(bytesOf(*Load))->getSExtValue());
           });
  };
  if (none_of(Kept, MayBeRead))
    for (Instruction *Store : Kept)
      Store->eraseFromParent();
}

void forgetSelfPointers(Function &Body) {
  for (Instruction &I : Body.getEntryBlock())
    if (auto *Object = dyn_cast<AllocaInst>(&I))
      forgetSelfPointers(*Object);
}

void requireNoEscape(Instruction &I) {
  auto IsPrivate = [](const Value *V) {
    return V->getType()->isPointerTy() && !Targets(V).Private.empty();
  };
  bool Escapes =
      isa<IntToPtrInst>(I) &&
      any_of(instructions(*I.getFunction()), [&](const Instruction &J) {
        return isa<PtrToIntInst>(J) && IsPrivate(J.getOperand(0));
      });
  for (const Use &Operand : I.operands()) {
    if (!Operand->getType()->isPointerTy())
      continue;
    const bool IsShared = Targets(Operand).MayBeShared;
    if (is_contained(pointersOf(I), &Operand))
      Escapes |= IsShared && IsPrivate(Operand);
    else if (isa<StoreInst, InsertValueInst, InsertElementInst, FreezeInst>(
                 I) ||
             isPlaceholder(&I, Placeholder::Finish))
      Escapes |= IsPrivate(Operand);
    else if (const auto *Call = dyn_cast<CallBase>(&I))
      Escapes |=
          IsShared && Call->isArgOperand(&Operand) && !isa<IntrinsicInst>(Call);
  }
  if (Escapes)
    throw Unsupported(
        "the compiler cannot tell its own memory from that of other "
        "iterations; add 'independent' if no iteration depends on another");
}

} // namespace accel::reader
