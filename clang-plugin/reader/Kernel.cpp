// Turns an iteration into a Region of one statement.

#include "reader/Kernel.h"
#include "Marker.h"
#include "emit/statements/Imports.h"
#include "emit/support/MathCalls.h"
#include "emit/support/Reductions.h"
#include "reader/Calls.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace accel::reader {

/// Roughly how often an iteration runs \p Block.
static int64_t weightOf(const BasicBlock &Block, FunctionAnalyses &Known) {
  // Err on the high side: then a short loop is merely timed, while a low guess
  // would leave a long one serial.
  constexpr int64_t AssumedTripCount = 64, MostWeight = 1 << 24;
  int64_t Weight = 1;
  for (const llvm::Loop *L = Known.Loops.getLoopFor(&Block); L;
       L = L->getParentLoop()) {
    const int64_t Most = Known.Evolution.getSmallConstantMaxTripCount(L);
    Weight = std::min(
        MostWeight,
        Weight * (Most && Most < MostWeight ? Most : AssumedTripCount));
  }
  return Weight;
}

static int64_t costOf(const Instruction &I) {
  if (isOpaque(I) || isAllocation(&I) || callsRoutine(I) ||
      mayDifferFromLibm(I))
    return 40;
  if (I.isIntDivRem() || I.getOpcode() == Instruction::FDiv ||
      (isa<CallInst>(I) && isMathCall(cast<CallInst>(I))))
    return 10;
  return isa<LoadInst, StoreInst, BinaryOperator, CmpInst, IntrinsicInst>(I);
}

int64_t costOf(Function &Body, function_ref<bool(const Value *)> Counted) {
  FunctionAnalyses Known(Body);
  int64_t Total = 1;
  for (const BasicBlock &Block : Body) {
    const int64_t Weight = weightOf(Block, Known);
    for (const Instruction &I : Block)
      Total += Counted(&I) ? Weight * costOf(I) : 0;
  }
  return Total;
}

void Kernel::estimate(Function &Source, const Survey &Listed) {
  Cost = costOf(Source, [](const Value *) { return true; });
  FunctionAnalyses Known(Source);
  HasLoop = !Known.Loops.empty();
  for (const Survey::Site &Site : Listed.Sites)
    if (Site.IsScattered)
      Scattered += weightOf(
          *cast<Instruction>(Site.Pointer->getUser())->getParent(), Known);
  // SIMD code would run these lane by lane.
  if (any_of(instructions(Source), [](const Instruction &I) {
        return isOpaque(I) || isAllocation(&I) || callsRoutine(I) ||
               isa<MemIntrinsic>(I);
      }))
    Scattered = Cost;
}

/// Adds to each access the shift from its array's host address to where the
/// runtime has put the array.
static void shiftAccesses(const Survey &Listed, BodyBuilder &Start,
                          Value *Frame) {
  SmallVector<Value *> Shifts;
  for (size_t Index = 0; Index < Listed.Arrays.size(); ++Index)
    Shifts.push_back(
        Start.CreateLoad(Start.getInt64Ty(), Start.word(Frame, Index)));
  // A device buffer preserves no more alignment than this.
  constexpr Align Kept = Align::Constant<16>();
  for (const Survey::Site &Site : Listed.Sites) {
    auto *I = cast<Instruction>(Site.Pointer->getUser());
    *Site.Pointer = IRBuilder<>(I).CreatePtrAdd(*Site.Pointer,
                                                Shifts[Listed.arrayOf(Site)]);
    if (auto *Call = dyn_cast<CallInst>(I))
      Call->removeParamAttr(Site.Pointer->getOperandNo(), Attribute::Alignment);
    else
      setLoadStoreAlignment(I, std::min(getLoadStoreAlignment(I), Kept));
  }
}

namespace {
/// The positions of the statement's arguments. The counters of band loops that
/// it lacks are 0.
enum Position : uint8_t {
  Number,
  End = ACCEL_MOST_PARALLEL_LOOPS,
  FrameStart,
  FirstSlot
};
} // namespace

/// Updates the accumulator at \p Slot with the iteration's result, \p Given.
static void accumulate(Instruction &Before, const Accumulator &Acc,
                       Value *Given, Argument *Slot) {
  Function &F = *Before.getFunction();
  IRBuilder<> B(&Before);
  Value *Old = B.CreateLoad(Given->getType(), Slot);
  if (Acc.TakesLast)
    Given = B.CreateSelect(
        B.CreateICmpEQ(B.CreateAdd(F.getArg(Number), B.getInt64(1)),
                       F.getArg(End)),
        Given, Constant::getNullValue(Given->getType()));
  if (!Acc.In)
    Given = combine(B, Acc.How, {Old}, {Given}).Value;
  if (Acc.Position) {
    if (Old->getType()->isIntegerTy())
      B.SetInsertPoint(SplitBlockAndInsertIfThen(B.CreateICmpNE(Given, Old),
                                                 &Before, false));
    else
      B.SetInsertPoint(SplitBlockAndInsertIfThen(B.CreateFCmpONE(Given, Old),
                                                 &Before, false));
    B.CreateStore(F.getArg(Number), Slot + 1);
  }
  B.CreateStore(Given, Slot);
}

/// A function of \p Body's type that calls it through the frame.
static Function *callThrough(Function &Body, Frame &Inputs) {
  Function *F = createFunctionLike(Body, "accel.call", Body.getReturnType(),
                                   Body.getFunctionType()->params());
  BodyBuilder B(*F);
  B.CreateCall(Body.getFunctionType(),
               Inputs.load(B, F->getArg(FrameStart), &Body),
               to_vector_of<Value *>(make_pointer_range(F->args())));
  B.CreateRetVoid();
  return F;
}

Kernel::Kernel(Iteration &Loop, const Survey &Listed, const Results &Carried,
               Frame &Inputs, RarePaths Rare, const Accumulator *First,
               bool IsOpaque)
    : Carried(Carried), Speculates(Rare == RarePaths::AbandonTheRun) {
  Function &Source = Loop.body();
  for (CallInst *Record : placeholders(Source, Placeholder::Record))
    Record->eraseFromParent();
  Depth = 1 + Listed.Band.size();
  for (const Accumulator &Acc : Carried.Accumulators) {
    Slots.push_back(Acc.Slot);
    if (Acc.Position)
      Slots.push_back(Acc.Position);
  }
  SmallVector<Type *> Types(FrameStart, Loop.Host.getInt64Ty());
  Types.append(1 + Slots.size(), Loop.Host.getPtrTy());
  Body = createFunctionLike(Source, "accel.statement", Source.getReturnType(),
                            Types);
  if (Source.hasPersonalityFn())
    Body->setPersonalityFn(Source.getPersonalityFn());
  auto ArgumentFor = [&](const Accumulator &Acc) {
    return Body->getArg(FirstSlot + (find(Slots, Acc.Slot) - Slots.begin()));
  };

  BodyBuilder B(*Body);
  CallInst *Finish = Loop.finish();
  BasicBlock *Start = &Source.getEntryBlock();
  Body->splice(Body->end(), &Source);
  Loop.number()->replaceAllUsesWith(Body->getArg(Number));
  for (auto [Index, Inner] : enumerate(Listed.Band))
    collapse(Inner, Body->getArg(1 + Index),
             map_to_vector(Inner.Steps, [&](Value *Step) {
               return isa<ConstantInt>(Step)
                          ? Step
                          : Inputs.load(B, Body->getArg(FrameStart), Step);
             }));
  for (const Accumulator &Acc : Carried.Accumulators) {
    if (Acc.In)
      Loop.argument(*Acc.In)->replaceAllUsesWith(
          B.CreateLoad(typeOf(Acc.How.Type, B.getContext()), ArgumentFor(Acc)));
    if (&Acc != First)
      accumulate(*Finish, Acc, Finish->getOperand(Acc.Out), ArgumentFor(Acc));
  }
  Finish->eraseFromParent();
  for (Argument &Parameter : Source.args())
    if (!Parameter.use_empty())
      Parameter.replaceAllUsesWith(Inputs.load(B, Body->getArg(FrameStart),
                                               Loop.input(&Parameter).OnHost));
  shiftAccesses(Listed, B, Body->getArg(FrameStart));
  B.CreateBr(Start);
  MergeBlockIntoPredecessor(Start);
  estimate(*Body, Listed);
  for (StoreInst *Store : Listed.HistogramStores) {
    IRBuilder<>(Store).CreateAtomicRMW(
        AtomicRMWInst::Add, Store->getPointerOperand(),
        cast<User>(Store->getValueOperand())->getOperand(1), Store->getAlign(),
        AtomicOrdering::Monotonic);
    Store->eraseFromParent();
    Scattered = Cost;
  }

  if (Rare == RarePaths::AreNotReached)
    foldRarePaths(*Body);
  for (CallInst *Leave : placeholders(*Body, Placeholder::Leave)) {
    B.SetInsertPoint(Leave);
    if (First)
      accumulate(*Leave, *First, Body->getArg(Number), ArgumentFor(*First));
    else
      B.call(marker::WithinFunction, B.getInt64Ty(),
             {B.getInt64(1), B.getInt64(0), B.getInt64(0)});
    Leave->eraseFromParent();
  }
  widenSubscripts(*Body);
  runOn(*Body, "adce");
  if (IsOpaque)
    Body = callThrough(*Body, Inputs);
}

Region Kernel::describe(isl::ctx Isl, const Location &Where,
                        int64_t FrameBytes) const {
  Region Model = {.Where = Where, .Speculates = Speculates};
  Model.Parameters = {{"begin", "begin"}, {"end", "end"}};
  Statement &Own = Model.Statements.emplace_back();
  Own.Name = "S";
  Own.Where = Where;
  Own.Cost = Cost;
  Own.Scattered = Scattered;
  Own.HasLoop = HasLoop;
  std::string Parameters = "begin, end", Instance = "k0",
              Bounds = "0 <= begin <= k0 < end";
  for (unsigned D = 1; D < Depth; ++D) {
    const std::string Count = "count" + std::to_string(D),
                      Counter = "k" + std::to_string(D);
    Model.Parameters.push_back({Count, Count});
    Parameters += ", " + Count;
    Instance += ", " + Counter;
    Bounds += " and 0 <= " + Counter + " < " + Count;
  }
  const std::string Opening = "[" + Parameters + "] -> { S[" + Instance + "] ";
  Own.Domain = isl::set(Isl, Opening + ": " + Bounds + " }");
  for (unsigned D = 0; D <= End; ++D) {
    const std::string Operand = D < Depth  ? "k" + std::to_string(D)
                                : D == End ? "end"
                                           : "0";
    Own.Operands.emplace_back(Isl, Opening + "-> [(" + Operand + ")] }");
    if (D >= Depth)
      continue;
    Own.Loops.push_back(D);
    Model.Loops.push_back(
        {D ? "an inner loop" : "the loop", Where, /*Independent=*/true});
  }

  auto Add = [&](const std::string &Spelling, ScalarType Type,
                 int64_t Bytes) -> Reference & {
    const std::string Name = "A" + std::to_string(Model.Arrays.size());
    Model.Parameters.push_back({"at" + Name, Spelling});
    Model.Arrays.push_back({.Name = Name,
                            .Spelling = Spelling,
                            .Type = Type,
                            .ElementBytes = Bytes,
                            .Alignment = std::min<int64_t>(Bytes, 8),
                            .Base = "at" + Name,
                            .Readable = true});
    return Own.References.emplace_back(
        Reference{.Array = unsigned(Model.Arrays.size() - 1),
                  .Access = isl::map(Isl, Opening + "-> " + Name + "[] }")
                                .intersect_domain(Own.Domain),
                  .Reads = true,
                  .Bytes = Bytes,
                  .Type = Type});
  };
  Add("its variables", ScalarType::Opaque, FrameBytes);
  for (const Accumulator &Acc : Carried.Accumulators) {
    Reference &Updated =
        Add(Acc.Name, Acc.How.Type, accel::bytesOf(Acc.How.Type));
    Updated.Writes = true;
    Updated.Must = !Acc.Position;
    Updated.Reduction = {Acc.How.Op, /*Reorderable=*/true};
    if (!Acc.Position)
      continue;
    // The position settles ties, such as that of 0 and -0.
    Updated.Reduction->Exact = true;
    Updated.Reduction->Position = Own.References.size();
    Reference &Noted = Add("the position of " + Acc.Name, ScalarType::I64, 8);
    Noted.Writes = true;
    Noted.Reads = Noted.Must = false;
  }
  return Model;
}

} // namespace accel::reader
