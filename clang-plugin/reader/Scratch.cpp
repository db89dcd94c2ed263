// Finds the arrays that each iteration fills before it reads them.

#include "reader/Scratch.h"

#include "reader/Calls.h"
#include "reader/Cells.h"
#include "reader/Variables.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace accel::reader {

/// A GPU's threads have no more stack.
static constexpr int64_t MostBytes = 32 << 10;

namespace {
/// The invariant offsets [Begin, End), all written once Done has run. Done is a
/// store, or the exit test of a loop of stores.
struct Fill {
  const SCEV *Begin, *End;
  const Instruction *Done;
  /// The exit block of that loop.
  const BasicBlock *After = nullptr;

  bool precedes(const Instruction &I, const DominatorTree &Dominators) const {
    return After ? Dominators.dominates(
                       BasicBlockEdge(Done->getParent(), After), I.getParent())
                 : Done != &I && Dominators.dominates(Done, &I);
  }
};

class Candidate {
public:
  Candidate(Iteration &Loop, FunctionAnalyses &Known, Forms &Linear,
            Guards &Conditions, int64_t Bytes)
      : Loop(Loop), Known(Known), SE(Known.Evolution), Linear(Linear),
        Conditions(Conditions), Bytes(Bytes) {}

  void addFill(Use &Pointer);
  /// The limits that keep the access within what has been filled before
  /// \p When.
  std::optional<Limits> cover(Use &Pointer, const Instruction &When);

private:
  const SCEV *offsetOf(Value *Pointer) const {
    return SE.removePointerBase(SE.getSCEV(Pointer));
  }
  const SCEV *bytesAt(Use &Pointer) const {
    return SE.getNoopOrZeroExtend(
        SE.getSCEV(bytesOf(*cast<Instruction>(Pointer.getUser()))),
        Loop.Host.getInt64Ty());
  }

  Iteration &Loop;
  FunctionAnalyses &Known;
  ScalarEvolution &SE;
  Forms &Linear;
  Guards &Conditions;
  int64_t Bytes;
  SmallVector<Fill> Fills;
};
} // namespace

/// Records a write as a fill, widened over each enclosing loop that steps it to
/// the adjacent bytes.
void Candidate::addFill(Use &Pointer) {
  const SCEV *Begin = offsetOf(Pointer), *Size = bytesAt(Pointer);
  Fill Made = {.Done = cast<Instruction>(Pointer.getUser())};
  while (const auto *Steps = dyn_cast<SCEVAddRecExpr>(Begin)) {
    const llvm::Loop &L = *Steps->getLoop();
    const SCEV *Count = SE.getBackedgeTakenCount(&L),
               *Step = Steps->getStepRecurrence(SE);
    if (!Linear.isInvariant(Count) || L.getExitingBlock() != L.getHeader() ||
        !L.getExitBlock() || !L.getLoopLatch() || !L.contains(Made.Done) ||
        !Made.precedes(*L.getLoopLatch()->getTerminator(), Known.Dominators) ||
        (Step != Size && Step != SE.getNegativeSCEV(Size)))
      return;
    const SCEV *Whole =
        SE.getMulExpr(Size, SE.getNoopOrZeroExtend(Count, Size->getType()));
    Begin = Steps->getStart();
    if (Step != Size)
      Begin = SE.getMinusSCEV(SE.getAddExpr(Begin, Size), Whole);
    Size = Whole;
    Made.Done = L.getHeader()->getTerminator();
    Made.After = L.getExitBlock();
  }
  if (Linear.isInvariant(Begin) && Linear.isInvariant(Size))
    Fills.push_back({Begin, SE.getAddExpr(Begin, Size), Made.Done, Made.After});
}

std::optional<Limits> Candidate::cover(Use &Pointer, const Instruction &When) {
  SmallVector<Fill> Ready(make_filter_range(Fills, [&](const Fill &Filled) {
    return Filled.precedes(When, Known.Dominators);
  }));
  if (Ready.empty())
    return std::nullopt;
  // Merge the first fill with those that certainly adjoin it.
  Fill Run = Ready.front();
  for (size_t Round = 0; Round < Ready.size(); ++Round)
    for (const Fill &Filled : Ready)
      if (SE.isKnownPredicate(CmpInst::ICMP_SLE, Filled.Begin, Run.End) &&
          SE.isKnownPredicate(CmpInst::ICMP_SLE, Run.Begin, Filled.End))
        Run = {SE.getSMinExpr(Run.Begin, Filled.Begin),
               SE.getSMaxExpr(Run.End, Filled.End)};

  const BasicBlock &Block = *cast<Instruction>(Pointer.getUser())->getParent();
  Limits Required;
  std::optional<Form> Begin, Size;
  if (!isOpaque(*cast<Instruction>(Pointer.getUser()))) {
    Begin = Linear.linear(offsetOf(Pointer), Block, Required);
    Size = Linear.linear(bytesAt(Pointer), Block, Required);
  }
  if (!Begin || !Size ||
      (Forms::countersOf(*Begin) | Forms::countersOf(*Size)) &
          ~Conditions.of(Block).Bounded) {
    Required.clear();
    Begin = Linear.constant(int64_t(0));
    Size = Linear.constant(Bytes);
  }
  for (const Form &Room :
       {Linear.sum(*Begin, Linear.constant(Run.Begin), -1),
        Linear.sum(Linear.constant(Run.End), Linear.sum(*Begin, *Size), -1)}) {
    if (!Forms::countersOf(Room) && SE.isKnownNegative(Room[0]))
      return std::nullopt;
    Required.push_back(Forms::rangeOf(Room, 64, /*IsSigned=*/false));
  }
  return Required;
}

/// The accesses through \p Base, and the opaque calls that it is passed to.
/// Absent if it has any other use.
static std::optional<SmallVector<Use *>> accessesThrough(Argument &Base) {
  SmallVector<Use *> Found;
  SetVector<Value *> Addresses;
  Addresses.insert(&Base);
  for (size_t Next = 0; Next < Addresses.size(); ++Next)
    for (Use &U : Addresses[Next]->uses())
      if (auto *I = cast<Instruction>(U.getUser()); isa<GetElementPtrInst>(I))
        Addresses.insert(I);
      else if (is_contained(pointersOf(*I), &U) ||
               (isa<CallBase>(I) && isOpaque(*I)))
        Found.push_back(&U);
      else
        return std::nullopt;
  return Found;
}

/// Whether an outer loop may run this one again with the same variable. That
/// run may fall back to the original code, and read what this one has left.
static bool outlivesRun(const Value *Variable, const OriginalLoop &Original) {
  const llvm::Loop *Around = Original.Blocks.getParentLoop();
  auto Declared = Original.Declared.find(Variable);
  return Around && (Declared == Original.Declared.end() ||
                    !Around->contains(Declared->second.In));
}

std::vector<Scratch> findScratch(Iteration &Loop, const Cells &Memory,
                                 FunctionAnalyses &Known, Forms &Linear,
                                 Guards &Conditions) {
  Function &Body = Loop.body();
  std::vector<Scratch> Found;
  for (Argument &Base : Body.args()) {
    const Value *Variable = Loop.input(&Base).Variable;
    const int64_t Bytes = sizeOf(Variable, Body.getDataLayout()).value_or(0);
    const auto Accesses = accessesThrough(Base);
    if (Bytes == 0 || Bytes > MostBytes || !Accesses || Accesses->empty() ||
        Loop.input(&Base).HasDerivedInputs ||
        is_contained(map_range(Memory.All, std::mem_fn(&Cell::Base)),
                     Loop.indexOf(Base)))
      continue;
    Scratch Own = {Loop.indexOf(Base), Bytes,
                   mayBeSeenLater(Variable, Loop) ||
                       outlivesRun(Variable, Loop.Original)};
    Candidate Filled(Loop, Known, Linear, Conditions, Bytes);
    for (Use *Pointer : *Accesses)
      if (isWrite(*Pointer))
        Filled.addFill(*Pointer);
    auto IsCovered = [&](Use *Pointer) {
      const auto &I = *cast<Instruction>(Pointer->getUser());
      if (isWrite(*Pointer) && !Own.IsShared)
        return true;
      if (Own.IsShared && isOpaque(I) &&
          !Filled.cover(*Pointer, *Loop.finish()))
        return false;
      // The last iteration must replace all that the others have written.
      std::optional<Limits> Required =
          Filled.cover(*Pointer, isWrite(*Pointer) ? *Loop.finish() : I);
      if (Required)
        Own.Required.emplace_back(I.getParent(), *Required);
      return Required.has_value();
    };
    if (!(Own.IsShared && Loop.MayResume) && all_of(*Accesses, IsCovered))
      Found.push_back(Own);
  }
  return Found;
}

} // namespace accel::reader
