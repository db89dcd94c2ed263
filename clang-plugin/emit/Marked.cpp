// Finds the regions of a module, and which are inside which.

#include "emit/Marked.h"
#include "coherence/Residence.h"
#include "reader/Notes.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace accel {

StringRef MarkedRegion::text(marker::Argument Which) const {
  StringRef Text;
  getConstantStringInfo(Marker->getArgOperand(Which), Text);
  return Text;
}

int64_t MarkedRegion::flags() const {
  return cast<ConstantInt>(Marker->getArgOperand(marker::Flags))
      ->getSExtValue();
}

bool MarkedRegion::hasFallback() const {
  return !isa<ConstantPointerNull>(Marker->getArgOperand(marker::Declined));
}

static bool calls(const Instruction &I, StringRef Name) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && Call->getCalledOperand()->getName() == Name;
}

/// The instructions that can run between \p Marker and the cleanup of its
/// state.
static SetVector<Instruction *> codeOf(CallInst &Marker) {
  SetVector<Instruction *> Code;
  Code.insert(Marker.getNextNode());
  for (size_t Next = 0; Next < Code.size(); ++Next) {
    Instruction *I = Code[Next];
    if (I->isTerminator())
      for (BasicBlock *Block : successors(I))
        Code.insert(&Block->front());
    else if (!calls(*I, marker::LeaveFunction) ||
             I->getOperand(0) != Marker.getArgOperand(marker::State))
      Code.insert(I->getNextNode());
  }
  return Code;
}

/// Whether the coherence pass would see each access of \p Code and its callees,
/// and the code never synchronises with another thread, which might then read
/// stale data.
static bool isVisible(SetVector<Instruction *> Code) {
  for (size_t Next = 0; Next < Code.size(); ++Next) {
    Instruction &I = *Code[Next];
    auto *Call = dyn_cast<CallBase>(&I);
    if (calls(I, marker::RegionFunction) || reader::isLoopNote(&I))
      continue;
    if (!coherence::isVisible(I))
      return false;
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (Callee && !Callee->empty() && !Code.contains(&Callee->front().front()))
      Code.insert_range(make_pointer_range(instructions(*Callee)));
  }
  return true;
}

static bool usesThreadLocals(SetVector<Instruction *> Code) {
  for (size_t Next = 0; Next < Code.size(); ++Next) {
    const auto *Call = dyn_cast<CallBase>(Code[Next]);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (!Callee)
      continue;
    if (Callee->getIntrinsicID() == Intrinsic::threadlocal_address ||
        Callee->getName().starts_with("__kmpc_threadprivate"))
      return true;
    if (!Callee->empty() && !Code.contains(&Callee->front().front()))
      Code.insert_range(make_pointer_range(instructions(*Callee)));
  }
  return false;
}

/// Removes the first of \p Calls and those nested in it, and returns them as a
/// tree.
static MarkedRegion takeRegion(std::list<CallInst *> &Calls) {
  MarkedRegion Found = {Calls.front()};
  Calls.pop_front();
  const SetVector<Instruction *> Code = codeOf(*Found.Marker);
  std::list<CallInst *> Inside;
  Calls.remove_if([&](CallInst *Call) {
    if (Code.contains(Call))
      Inside.push_back(Call);
    return Code.contains(Call);
  });
  while (!Inside.empty())
    if (reader::isLoopNote(Inside.front())) {
      Found.Note = Inside.front();
      Inside.pop_front();
    } else {
      Found.Inner.push_back(takeRegion(Inside));
    }
  Found.IsVisible = !Found.Inner.empty() && isVisible(Code);
  Found.UsesThreadLocals = Found.hasFallback() && usesThreadLocals(Code);
  return Found;
}

std::vector<MarkedRegion> findRegions(Module &M) {
  std::vector<MarkedRegion> Found;
  for (Function &F : M) {
    for (BasicBlock &Block : F)
      if (auto *Call = dyn_cast<InvokeInst>(Block.getTerminator());
          Call && calls(*Call, marker::RegionFunction))
        changeToCall(Call);
    std::list<CallInst *> Calls;
    for (Instruction &I : instructions(F))
      if (calls(I, marker::RegionFunction) || reader::isLoopNote(&I))
        Calls.push_back(cast<CallInst>(&I));
    while (!Calls.empty())
      if (reader::isLoopNote(Calls.front()))
        Calls.pop_front();
      else
        Found.push_back(takeRegion(Calls));
  }
  return Found;
}

} // namespace accel
