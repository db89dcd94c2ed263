// Emits the blocks of a lane function under masks, as the Schedule directs.

#include "emit/widen/LaneBuilder.h"
#include "emit/widen/Steps.h"

#include "emit/support/Analyses.h"
#include "emit/widen/Interleaving.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace accel::widen {
namespace {

/// An edge passes its mask to its target, and its values to the target's phis,
/// through stack slots. Promoting those at the end rebuilds SSA form for the
/// new control flow.
class Linearizer {
public:
  Linearizer(Function &F, unsigned Width, TargetMachine &Machine)
      : F(F), Order(F), Analysis(F, Order), B(F, Width, Analysis, Machine),
        MaskType(B.wideType(B.getInt1Ty())) {
    Analyses Known(&Machine);
    for (BasicBlock *Old : Order.order())
      for (const AccessGroup &Group :
           findAccessGroups(*Old, Order.isFull(Old), B, Known.Functions))
        for (Instruction *Member : Group.Members)
          Groups[Member] = Group;
  }

  void run();

private:
  AllocaInst *addSlot(Value *Old, Constant *Empty);
  Value *take(Value *Old);
  bool mayBeEmpty(BasicBlock *Old) const;
  bool isCheapWhenEmpty(BasicBlock *Old) const;
  void enter(BasicBlock *Old);
  void send(BasicBlock *From, BasicBlock *To, Value *Lanes);
  void leave(BasicBlock *Old);

  struct Slot {
    AllocaInst *Address = nullptr;
    /// The slot's value while no lane is waiting.
    Constant *Empty = nullptr;
  };

  Function &F;
  Schedule Order;
  LaneAnalysis Analysis;
  LaneBuilder B;
  Type *MaskType;
  /// For each block its mask, and for each phi its value.
  DenseMap<Value *, Slot> Slots;
  DenseMap<BasicBlock *, BasicBlock *> NewBlocks;
  DenseMap<BasicBlock *, Value *> Masks;
  /// The blocks that may run with no lane active.
  SmallPtrSet<BasicBlock *, 16> Speculated;
  DenseMap<Instruction *, AccessGroup> Groups;
};

} // namespace

AllocaInst *Linearizer::addSlot(Value *Old, Constant *Empty) {
  AllocaInst *Address = B.CreateAlloca(Empty->getType());
  B.CreateStore(Empty, Address);
  Slots[Old] = {Address, Empty};
  return Address;
}

/// Reads a slot and empties it, so that nothing is carried around a loop.
Value *Linearizer::take(Value *Old) {
  auto [Address, Empty] = Slots[Old];
  Value *Result = B.CreateLoad(Empty->getType(), Address);
  B.CreateStore(Empty, Address);
  return Result;
}

/// Whether Old may be reached with an empty mask.
bool Linearizer::mayBeEmpty(BasicBlock *Old) const {
  if (Order.isFull(Old))
    return false;
  if (BasicBlock *Start = Order.reconverges(Old))
    return Speculated.contains(Start);
  return Order.isDeferred(Old) ||
         any_of(predecessors(Old), [&](BasicBlock *From) {
           return Speculated.contains(From) || Analysis.diverges(From);
         });
}

/// Whether running Old with no lane active is harmless, and costs less than a
/// test that may be mispredicted.
bool Linearizer::isCheapWhenEmpty(BasicBlock *Old) const {
  constexpr unsigned Budget = 16;
  auto *Branch = cast<BranchInst>(Old->getTerminator());
  if (Branch->isConditional() ? !Analysis.diverges(Old)
                              : Order.isHeader(Branch->getSuccessor(0)))
    return false;
  unsigned Cost = 0;
  for (Instruction &I : *Old) {
    if (isa<PHINode, BranchInst>(I))
      continue;
    if (auto *Load = dyn_cast<LoadInst>(&I)) {
      int64_t Size = F.getDataLayout().getTypeStoreSize(I.getType());
      // Private memory is read without a mask.
      if (privateCell(Load->getPointerOperand()) ||
          Analysis[Load->getPointerOperand()].Stride != Size)
        return false;
    } else if (!isSafeToSpeculativelyExecute(&I) || I.isIntDivRem() ||
               I.isFPDivRem() ||
               (isa<CallInst>(I) && !isa<MinMaxIntrinsic>(I))) {
      return false;
    }
    ++Cost;
  }
  return Cost <= Budget;
}

/// Whether the only branch to Old is marked as rarely taken.
static bool isRare(BasicBlock *Old) {
  BasicBlock *From = Old->getSinglePredecessor();
  uint64_t Taken = 0;
  uint64_t Other = 0;
  if (!From || !extractBranchWeights(*From->getTerminator(), Taken, Other))
    return false;
  if (From->getTerminator()->getSuccessor(0) != Old)
    std::swap(Taken, Other);
  return Taken * 100 < Other;
}

/// Starts a block: loads its mask and phis, and skips it if the mask is empty.
void Linearizer::enter(BasicBlock *Old) {
  B.SetInsertPoint(NewBlocks[Old]);
  B.SetCurrentDebugLocation(DebugLoc());
  if (Order.isFull(Old))
    B.Mask = Constant::getAllOnesValue(MaskType);
  else if (BasicBlock *Start = Order.reconverges(Old))
    B.Mask = Masks[Start];
  else
    B.Mask = take(Old);
  Masks[Old] = B.Mask;
  for (PHINode &Phi : Old->phis())
    B.define(&Phi, take(&Phi));

  if (!mayBeEmpty(Old))
    return;
  if (!isRare(Old) && isCheapWhenEmpty(Old)) {
    Speculated.insert(Old);
    return;
  }
  BasicBlock *Active = B.addBlock("active");
  B.CreateCondBr(B.any(B.Mask), Active, NewBlocks[Order.next(Old, {})],
                 isRare(Old)
                     ? MDBuilder(F.getContext()).createUnlikelyBranchWeights()
                     : nullptr);
  B.SetInsertPoint(Active);
}

/// Passes the mask Lanes, and the values of To's phis, along an edge.
void Linearizer::send(BasicBlock *From, BasicBlock *To, Value *Lanes) {
  bool Joins = Order.isJoin(To);
  for (PHINode &Phi : To->phis()) {
    Value *Old = Phi.getIncomingValueForBlock(From);
    Value *New =
        Analysis[&Phi].Is == LaneUniformity::Varying ? B.wide(Old) : B.get(Old);
    if (Joins)
      New = B.blend(Lanes, New, take(&Phi));
    B.CreateStore(New, Slots[&Phi].Address);
  }
  B.CreateStore(Joins ? B.CreateOr(take(To), Lanes) : Lanes, Slots[To].Address);
}

void Linearizer::leave(BasicBlock *Old) {
  auto *Branch = dyn_cast<BranchInst>(Old->getTerminator());
  if (!Branch) {
    B.CreateRetVoid();
    return;
  }
  auto JumpTo = [&](ArrayRef<BasicBlock *> Targets) {
    return B.CreateBr(NewBlocks[Order.next(Old, Targets)]);
  };
  BasicBlock *Then = Branch->getSuccessor(0);
  if (Branch->isUnconditional()) {
    send(Old, Then, B.Mask);
    JumpTo(Then)->copyMetadata(*Branch, LLVMContext::MD_loop);
    return;
  }
  BasicBlock *Else = Branch->getSuccessor(1);
  if (Analysis.diverges(Old)) {
    // The logical `and` hides the poison that an inactive lane may hold.
    Value *Taken = B.CreateLogicalAnd(B.Mask, B.wide(Branch->getCondition()));
    send(Old, Then, Taken);
    send(Old, Else, B.CreateXor(B.Mask, Taken));
    JumpTo({Then, Else});
    return;
  }
  BasicBlock *Edges[] = {B.addBlock("then"), B.addBlock("else")};
  B.CreateCondBr(B.get(Branch->getCondition()), Edges[0], Edges[1], Branch);
  for (auto [Edge, Target] : zip_equal(Edges, successors(Old))) {
    B.SetInsertPoint(Edge);
    send(Old, Target, B.Mask);
    JumpTo(Target);
  }
}

void Linearizer::run() {
  for (BasicBlock *Old : Order.order())
    NewBlocks[Old] = B.addBlock(Old->getName());
  B.SetInsertPoint(NewBlocks[&F.getEntryBlock()]);
  B.Spare = B.CreateAlloca(ArrayType::get(B.getInt64Ty(), GroupBytes / 8),
                           nullptr, "spare");
  SmallVector<AllocaInst *> Addresses;
  for (BasicBlock *Old : Order.order()) {
    Addresses.push_back(addSlot(Old, Constant::getNullValue(MaskType)));
    for (PHINode &Phi : Old->phis())
      Addresses.push_back(addSlot(&Phi, PoisonValue::get(B.typeFor(&Phi))));
  }

  for (BasicBlock *Old : Order.order()) {
    enter(Old);
    for (Instruction &I : *Old) {
      B.SetCurrentDebugLocation(I.getDebugLoc());
      if (auto Group = Groups.find(&I); Group != Groups.end()) {
        if (Group->second.Leader == &I)
          widenGroup(B, Group->second);
      } else if (!isa<PHINode>(I) && !I.isTerminator()) {
        widenInstruction(B, I);
      }
    }
    leave(Old);
  }

  NewBlocks[&F.getEntryBlock()]->moveBefore(&F.getEntryBlock());
  removeUnreachableBlocks(F);
  DominatorTree Dominators(F);
  PromoteMemToReg(Addresses, Dominators);
}

void linearize(Function &F, unsigned Width, TargetMachine &Machine) {
  Linearizer(F, Width, Machine).run();
}

} // namespace accel::widen
