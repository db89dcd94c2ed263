// Finds reductions and last values.

#include "reader/Results.h"
#include "emit/support/Reductions.h"
#include "reader/Calls.h"
#include "reader/Slice.h"
#include "reader/Variables.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace accel::reader {

const std::string &Results::nameOf(const Cell &Which) const {
  return Loop.input(Loop.argument(Which.In)).Name;
}

void Results::refuse(const Cell &Which) const {
  throw Sequential("its iterations depend on each other through '" +
                   nameOf(Which) + "'");
}

Accumulator &Results::add(StringRef Name, plan::Reducer How, Value *Initial,
                          unsigned Out) {
  Value *Slot = Loop.Host.temporary(8, 8, Name);
  Loop.Host.CreateStore(Initial, Slot);
  return Accumulators.emplace_back(Name.str(), How, Slot, nullptr, Out);
}

/// Forgets the new value of each cell that nothing reads after the loop.
void Results::dropUnread() {
  SmallVector<Cell *> Dropped;
  for (Cell &Kept : Memory.All) {
    const Argument *Base = Loop.argument(Kept.Base);
    const bool IsPrivate = Kept.Clause && !Kept.Clause->Op && !Loop.MayResume;
    if (!Kept.Out ||
        (!IsPrivate && (Loop.usesMemoryAt(*Base) ||
                        mayBeSeenLater(Loop.input(Base).Variable, Loop))))
      continue;
    Loop.finish()->setOperand(*Kept.Out,
                              PoisonValue::get(Kept.Initial->getType()));
    Kept.Out.reset();
    Dropped.push_back(&Kept);
  }
  Loop.simplify();
  for (const Cell *Kept : Dropped)
    if (!Loop.argument(Kept->In)->use_empty())
      refuse(*Kept);
}

static bool allows(const ClauseItem *Clause, Operator Op) {
  return Clause && Clause->Op == (Op == Operator::MinNumber   ? Operator::Min
                                  : Op == Operator::MaxNumber ? Operator::Max
                                                              : Op);
}

static StringRef spellingOf(Operator Op) {
  return Op == Operator::Add                                ? "+"
         : Op == Operator::Multiply                         ? "*"
         : Op == Operator::Min || Op == Operator::MinNumber ? "min"
                                                            : "max";
}

/// Makes \p Which a reduction if it can be one. \p Leads says that other cells
/// record values along with it, as for an argmin.
bool Results::reduce(const Cell &Which, const Chain &Steps, bool Leads) {
  Type *Held = Which.Initial->getType();
  std::optional<Fold> Found = Steps.fold();
  if (!Found) {
    // With `independent`, a clause gives each iteration a copy, as in OpenMP.
    const ClauseItem *Clause = Which.Clause;
    if (Leads || !Loop.Original.Note.IsIndependent || !Clause || !Clause->Op ||
        typeOf(Clause->Type, Held->getContext()) != Held)
      return false;
    const plan::Reducer How = {*Clause->Op, Clause->Type};
    Loop.argument(Which.In)->replaceAllUsesWith(
        identity(How, Held->getContext()).Value);
    Finals.push_back(
        {&Which, &add(nameOf(Which), How, Which.Initial, *Which.Out)});
    return true;
  }

  const plan::Reducer How = {Found->Op, scalarOf(Held, Found->IsSigned)};
  const bool IsFree =
      Held->isIntegerTy() || allows(Which.Clause, How.Op) || Steps.isLoose();
  // If ties are broken by position, any order of comparisons gives the same
  // result.
  const bool NeedsPosition = Leads || !IsFree;
  if (How.Type == ScalarType::Opaque || (Leads && !Steps.keepsFirst()))
    return false;
  if (NeedsPosition && !Steps.keepsFirst()) {
    // If the cell is only part of a variable, the name is that of the whole.
    const bool IsNamed = sizeOf(Loop.input(Loop.argument(Which.Base)).Variable,
                                Loop.body().getDataLayout()) == Which.Bytes;
    throw Unsupported("the order of its updates through '" + nameOf(Which) +
                      "' can show; if it need not be kept, " +
                      (IsNamed ? "add" : "name what is updated in") +
                      " 'reduction(" + spellingOf(How.Op) + ": " +
                      (IsNamed ? nameOf(Which) : "...") + ")'");
  }
  Steps.allowAnyOrder();
  Accumulator &Own = add(nameOf(Which), How, Which.Initial, *Which.Out);
  Own.In = Which.In;
  if (NeedsPosition) {
    Own.Position = Loop.Host.temporary(8, 8, "position");
    Loop.Host.CreateStore(Loop.Host.getInt64(-1), Own.Position);
  }
  Finals.push_back({&Which, &Own});
  return true;
}

/// For a cell that every iteration replaces.
void Results::takeLast(const Cell &Which) {
  Type *Bits = Loop.Host.getIntNTy(8 * Which.Bytes);
  if (scalarOf(Bits, false) == ScalarType::Opaque)
    refuse(Which);
  Use &New = Loop.finish()->getOperandUse(*Which.Out);
  New = IRBuilder<>(Loop.finish()).CreateBitOrPointerCast(New, Bits);
  Accumulator &Own =
      add(nameOf(Which), {Operator::BitOr, scalarOf(Bits, false)},
          Constant::getNullValue(Bits), *Which.Out);
  Own.TakesLast = true;
  Finals.push_back({&Which, &Own});
}

void Results::replay(const Cell &Which, const Chain &Steps,
                     const Accumulator &Winner) {
  // If there is just one replacement, replay it without the tests that choose
  // it.
  Value *Wanted = Loop.finish()->getOperand(*Which.Out);
  BasicBlock::iterator Where = Loop.finish()->getIterator();
  if (auto Values = Steps.replacements(); Values.size() == 1) {
    auto *Computed = dyn_cast<Instruction>(Values.front());
    if (!Computed || !LoopInfo(DominatorTree(Loop.body()))
                          .getLoopFor(Computed->getParent())) {
      Wanted = Values.front();
      Where = Computed ? *Computed->getInsertionPointAfterDef()
                       : Loop.body().getEntryBlock().begin();
    }
  }
  IRBuilder<> B(Where->getParent(), Where);
  CallInst *Record = createPlaceholder(B, Placeholder::Record, Wanted);
  Slice Needed(Loop.body(), Record);
  if (!Needed.makeRepeatable())
    refuse(Which);
  for (Instruction *I : Needed.instructions())
    for (const Use *Pointer : pointersOf(*I))
      if (Targets(*Pointer).MayBeShared) {
        if (!isa<LoadInst>(I) ||
            cast<ConstantInt>(bytesOf(*I))->getZExtValue() > 16)
          refuse(Which);
        Replayed.insert(I);
      }
  Finals.push_back({&Which, &Winner, Needed.extract()});
  Record->eraseFromParent();
}

Results::Results(Iteration &Loop, Cells &Memory) : Loop(Loop), Memory(Memory) {
  dropUnread();
  Function &Body = Loop.body();
  restoreSelects(Body);
  SmallVector<const Cell *> Written;
  for (const Cell &Kept : Memory.All)
    if (Kept.Out)
      Written.push_back(&Kept);
  auto ChainOf = [&](const Cell *Which) {
    return Chain(*Loop.argument(Which->In),
                 Loop.finish()->getOperandUse(*Which->Out));
  };

  SmallVector<Value *> Effects;
  for (Instruction &I : instructions(Body))
    if (isOpaque(I) || isPlaceholder(&I, Placeholder::Leave) ||
        any_of(pointersOf(I), [](const Use *Pointer) {
          return isWrite(*Pointer) && Targets(*Pointer).MayBeShared;
        }))
      Effects.push_back(&I);
  const Slice Visible(Body, Effects);
  DenseMap<const Cell *, const Cell *> Leaders;
  for (const Cell *Kept : Written) {
    if (Visible.contains(Loop.argument(Kept->In)))
      refuse(*Kept);
    const Slice Own(Body, Loop.finish()->getOperand(*Kept->Out));
    for (const Cell *Other : Written)
      if (Other != Kept && Own.contains(Loop.argument(Other->In)) &&
          (!Leaders.try_emplace(Kept, Other).second ||
           !ChainOf(Kept).onlyReplaces() ||
           !ChainOf(Other).leads(ChainOf(Kept))))
        refuse(*Other);
  }

  DenseMap<const Cell *, const Accumulator *> Reduced;
  for (const Cell *Kept : Written) {
    if (Leaders.contains(Kept))
      continue;
    const Chain Steps = ChainOf(Kept);
    if (Loop.argument(Kept->In)->use_empty()) {
      takeLast(*Kept);
    } else if (Steps.onlyReplaces()) {
      IRBuilder<> B(Loop.finish());
      Value *Never = B.getInt64(-1);
      Value *When =
          B.CreateSelect(Steps.buildWasReplaced(), Loop.number(), Never);
      const Accumulator &Latest =
          add(nameOf(*Kept), {Operator::Max, ScalarType::I64}, Never,
              Loop.addResult(When));
      replay(*Kept, ChainOf(Kept), Latest);
    } else if (reduce(*Kept, Steps,
                      is_contained(make_second_range(Leaders), Kept))) {
      Reduced[Kept] = &Accumulators.back();
    } else {
      refuse(*Kept);
    }
  }
  for (const Cell *Kept : Written)
    if (const Cell *Leader = Leaders.lookup(Kept)) {
      if (!Reduced.contains(Leader))
        refuse(*Leader);
      replay(*Kept, ChainOf(Kept), *Reduced[Leader]);
    }
}

/// Makes each load of shared memory fetch the current value, which may be on a
/// device.
static void prepareLoads(Function &Replay) {
  for (Instruction &I : instructions(Replay)) {
    if (!isa<LoadInst>(I) || !Targets(I.getOperand(0)).MayBeShared)
      continue;
    IRBuilder<> B(&Replay.getEntryBlock().front());
    AllocaInst *Room = B.CreateAlloca(B.getInt128Ty());
    B.SetInsertPoint(&I);
    I.setOperand(
        0, B.CreateCall(Replay.getParent()->getOrInsertFunction(
                            "accel_prepare_load", B.getPtrTy(), B.getPtrTy(),
                            B.getInt64Ty(), B.getInt32Ty(), B.getPtrTy()),
                        {I.getOperand(0), bytesOf(I), B.getInt32(0), Room}));
  }
}

void Results::writeBack(Value *Any) {
  BodyBuilder &B = Loop.Host;
  for (auto [Of, From, Replay] : Finals) {
    Type *Held = Of->Initial->getType();
    if (!Replay) {
      Value *Bits = B.CreateLoad(B.getIntNTy(8 * Of->Bytes), From->Slot);
      // An update under a condition may never have written the cell.
      Value *Differs = B.CreateICmpNE(
          Bits, B.CreateBitOrPointerCast(Of->Initial, Bits->getType()));
      B.when(From->TakesLast ? Any : B.CreateAnd(Any, Differs),
             [&] { Memory.store(*Of, B.CreateLoad(Held, From->Slot)); });
      continue;
    }
    Value *Winner = B.CreateLoad(B.getInt64Ty(),
                                 From->Position ? From->Position : From->Slot);
    B.when(B.CreateAnd(Any, B.CreateIsNotNeg(Winner)), [&] {
      Value *Slot = B.temporary(16, 16, "replayed");
      prepareLoads(*Replay);
      inlineAndErase(B, *Replay, [&](Argument &Parameter) {
        return Parameter.getArgNo() ? Loop.input(&Parameter).OnHost : Winner;
      });
      for (CallInst *Record : placeholders(*B.GetInsertBlock()->getParent(),
                                           Placeholder::Record)) {
        IRBuilder<>(Record).CreateStore(Record->getOperand(0), Slot);
        Record->eraseFromParent();
      }
      Memory.store(*Of, B.CreateLoad(Held, Slot));
    });
  }
}

} // namespace accel::reader
