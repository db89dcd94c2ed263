// Orders the blocks of a lane function and finds where lanes wait.

#include "emit/widen/Schedule.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"

using namespace llvm;

namespace accel::widen {

Schedule::Schedule(Function &F) : Dominators(F), Loops(Dominators) {
  // A preorder walk of the dominator tree, except that a block which leaves a
  // loop hangs from that loop's header, after the blocks inside.
  DenseMap<Block *, SmallVector<Block *, 2>> Inside, After;
  for (Block *B : post_order(&F)) {
    if (B->isEntryBlock())
      continue;
    Block *Parent = Dominators[B]->getIDom()->getBlock();
    Loop *Left = nullptr;
    for (Loop *L = Loops.getLoopFor(Parent); L && !L->contains(B);
         L = L->getParentLoop())
      Left = L;
    (Left ? After[Left->getHeader()] : Inside[Parent]).push_back(B);
  }
  SmallVector<Block *> Stack = {&F.getEntryBlock()};
  while (!Stack.empty()) {
    Block *B = Stack.pop_back_val();
    Index[B] = Order.size();
    Order.push_back(B);
    append_range(Stack, After[B]);
    append_range(Stack, Inside[B]);
  }
}

/// The blocks at which lanes may be waiting once From has sent its own to
/// Targets.
BitVector Schedule::standing(Block *From, ArrayRef<Block *> Targets) const {
  BitVector Result = Waiting[index(From)];
  for (Block *Target : Targets)
    Result.set(index(Target));
  return Result;
}

BasicBlock *Schedule::next(Block *From, ArrayRef<Block *> Targets) const {
  return Order[standing(From, Targets).find_first()];
}

/// Records one way to leave From. Returns whether the waiting sets grew.
bool Schedule::advance(Block *From, ArrayRef<Block *> Targets) {
  for (Block *Target : Targets)
    if (Waiting[index(From)][index(Target)])
      Joins.set(index(Target));
  BitVector Rest = standing(From, Targets);
  int Next = Rest.find_first();
  if (Next < 0)
    return false;
  Rest.reset(Next);
  Deferred |= Rest;
  bool Grows = Rest.test(Waiting[Next]);
  Waiting[Next] |= Rest;
  return Grows;
}

void Schedule::update(function_ref<bool(Block *)> Diverges) {
  Deferred = Joins = BitVector(Order.size());
  Waiting.assign(Order.size(), Deferred);
  for (bool Changed = true; Changed;) {
    Changed = false;
    for (Block *B : Order) {
      // A block that no lane has reached may be skipped.
      Changed |= advance(B, {});
      if (Diverges(B)) {
        Changed |= advance(B, to_vector<2>(successors(B)));
        continue;
      }
      for (Block *Successor : successors(B))
        Changed |= advance(B, Successor);
    }
  }
}

BasicBlock *Schedule::reconverges(Block *B) const {
  if (!isJoin(B))
    return nullptr;
  Block *Start = B;
  do
    Start = Dominators[Start]->getIDom()->getBlock();
  while (Loops.getLoopFor(Start) != Loops.getLoopFor(B));

  SmallPtrSet<Block *, 16> Seen = {B};
  SmallVector<Block *> Work = {Start};
  while (!Work.empty())
    for (Block *Successor : successors(Work.pop_back_val())) {
      if (index(Successor) <= index(Start) || index(Successor) > index(B))
        return nullptr;
      if (Seen.insert(Successor).second)
        Work.push_back(Successor);
    }
  return Start;
}

} // namespace accel::widen
