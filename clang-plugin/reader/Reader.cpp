// Runs the reader's stages, and emits a surveyed loop's entry function.

#include "reader/Reader.h"
#include "Marker.h"
#include "accel/mapper/Errors.h"
#include "accel/mapper/Verify.h"
#include "emit/host/Entry.h"
#include "reader/Calls.h"
#include "reader/Kernel.h"
#include "reader/Routines.h"
#include "reader/Scans.h"
#include "reader/Variables.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace accel::reader {

/// A kernel's arguments take 4 KB at most.
static constexpr int64_t MostFrameBytes = 3584;

namespace {
class Reader {
public:
  /// \p Opacity is why the loop's accesses cannot be listed, or empty. If it is
  /// not, the loop is `independent`.
  Reader(const Request &Given, const OriginalLoop &Original, Function &Entry,
         std::string Opacity)
      : Given(Given), Original(Original), Entry(Entry),
        Opacity(std::move(Opacity)), Loop(Original, Entry), B(Loop.Host),
        Memory(Loop), Listed(Loop) {}

  ReadLoop read(isl::ctx Isl);

private:
  bool isOpaque() const { return !Opacity.empty(); }
  void normalize();
  void survey();
  RarePaths chooseRarePaths(const Slice &Leaving);
  void compile(ReadLoop &Result, Function &Body);
  void emitRuns(const ReadLoop &Result, const Kernel &Built);
  CallInst *callBeforeLoop();

  const Request &Given;
  const OriginalLoop &Original;
  Function &Entry;
  std::string Opacity;
  /// Whether kernels must call the body as the host has compiled it.
  bool NeedsHost = false;
  Iteration Loop;
  BodyBuilder &B;
  Constant *Pace = nullptr;

  Cells Memory;
  std::vector<Induction> Inductions;
  Count Counted;
  std::optional<Results> Carried;
  Survey Listed;
  std::optional<Frame> Inputs;
  RarePaths Rare = RarePaths::AreNotReached;
  const Accumulator *FirstRare = nullptr;
  Function *Scan = nullptr, *Trace = nullptr, *Find = nullptr;
};
} // namespace

/// Throws unless \p Body can run on another thread, outside its function's
/// frame.
static void requireMovable(Function &Body) {
  if (!placeholders(Body, Placeholder::Leave).empty())
    throw Unsupported("it may end early, and the compiler cannot tell when");
  for (Instruction &I : instructions(Body)) {
    auto *Call = dyn_cast<CallBase>(&I);
    StringRef Name = Call ? Call->getCalledOperand()->getName() : "";
    if (Name == "omp_get_thread_num" || Name.starts_with("__kmpc_"))
      throw Unsupported("it uses OpenMP's threads");
    if (isa<VAArgInst, VAStartInst>(I) || Name.starts_with("llvm.coro.") ||
        (Call && Call->hasFnAttr(Attribute::ReturnsTwice)))
      throw Unsupported("it depends on the frame of its function");
  }
}

/// Rewrites the iteration as a function of its number, of invariants and of the
/// carried cells.
void Reader::normalize() {
  inlineCalls(Loop);
  // Promotion resolves the branches of scope cleanups, and reveals more
  // callees.
  Memory.promote(Cells::Scope::Unaliased);
  inlineCalls(Loop);
  if (!isOpaque()) {
    confineRoutines(Loop.body());
    if (cutRarePaths(Loop) && Given.HasFallback)
      throw Unsupported("one thread would run all that follows its output");
    requireTransparency(Loop);
  }
  Memory.promote(isOpaque() ? Cells::Scope::Vouched : Cells::Scope::Scalars);
  Inductions = replaceInductions(Loop, Memory);
  Counted = countIterations(Loop);
  Memory.passGlobals();
  Loop.simplify();
  forgetSelfPointers(Loop.body());
  Memory.copyReductions();
  if (Listed.addScratch(Memory))
    Counted.leaveLast(B);
  Loop.simplify();
  Memory.promote(isOpaque() ? Cells::Scope::Vouched : Cells::Scope::All);
  Memory.finishItems();
  if (isOpaque())
    requireMovable(Loop.body());
  NeedsHost = isOpaque() && !callsOnlyRoutines(Loop.body());
  if (NeedsHost && Given.HasFallback)
    throw Unsupported(Opacity);
  requireDistinctWrites(Loop);
}

RarePaths Reader::chooseRarePaths(const Slice &Leaving) {
  const int64_t Deciding =
                    costOf(Loop.body(),
                           [&](const Value *V) { return Leaving.contains(V); }),
                Whole = costOf(Loop.body(), [](const Value *) { return true; });
  // If the decision needs no load, the runtime can often prove that no
  // iteration takes a rare path.
  const bool IsCheap = 3 * Deciding <= Whole ||
                       none_of(Listed.Sites, [&](const Survey::Site &Site) {
                         return Leaving.contains(Site.Pointer->getUser());
                       });
  if (IsCheap || !Listed.IsSafeToOverrun || !Carried->Replayed.empty() ||
      any_of(Carried->Accumulators, std::mem_fn(&Accumulator::TakesLast)))
    return RarePaths::AreNotReached;
  const bool Writes = any_of(Listed.Sites, [](const Survey::Site &Site) {
    return isWrite(*Site.Pointer);
  });
  if (!Writes && Carried->Accumulators.empty())
    return RarePaths::AreSought;
  // If the path may end the loop, kernels run iterations that the loop never
  // would, whose stores could hit someone else's memory.
  return Writes && any_of(placeholders(Loop.body(), Placeholder::Leave),
                          [](const CallInst *Leave) {
                            return cast<Constant>(Leave->getOperand(1))
                                ->isOneValue();
                          })
             ? RarePaths::AreNotReached
             : RarePaths::AbandonTheRun;
}

void Reader::survey() {
  Listed.addProvisos(Counted);
  if (!isOpaque()) {
    splitChoices(Loop.body());
    // `independent` is only about the outer loop, and accumulators go by its
    // iteration number. Either rules out inner parallel loops.
    Listed.addAccesses(/*MayCollapse=*/!Original.Note.IsIndependent &&
                       Carried->Accumulators.empty());
    if (!Original.Note.IsIndependent && Listed.Band.empty())
      Listed.findHistograms();
    Listed.addCells(Memory);
  } else if (!NeedsHost) {
    listPointers(Loop, Listed);
  }
  for (const Value *Load : Carried->Replayed)
    Listed.noteReplayed(Load);
  Inputs.emplace(Listed.Arrays.size());
  auto SliceOf = [&](Placeholder Kind) {
    return Slice(Loop.body(),
                 to_vector_of<Value *>(placeholders(Loop.body(), Kind)));
  };
  auto Steer = [&](Slice &Early, bool IsRelied) {
    if (!Early.makeRepeatable())
      throw Unsupported("a math function decides what it touches; add "
                        "'independent' if no iteration depends on another");
    Listed.noteSteering(Early, IsRelied);
  };

  if (!placeholders(Loop.body(), Placeholder::Leave).empty()) {
    Slice Leaving = SliceOf(Placeholder::Leave);
    Rare = chooseRarePaths(Leaving);
    // With no iteration of an inner parallel loop, kernels would never run the
    // rare paths around it.
    if (Rare != RarePaths::AreNotReached)
      Listed.Band.clear();
    if (Rare == RarePaths::AreSought)
      FirstRare =
          &Carried->add("the first match", {Operator::Min, ScalarType::I64},
                        B.getInt64(INT64_MAX), 0);
    if (Rare == RarePaths::AreNotReached) {
      Steer(Leaving, /*IsRelied=*/true);
      Find = buildFind(Loop, *Inputs, Leaving);
    }
  }
  if (Listed.ScannedCount) {
    Slice Recording = SliceOf(Placeholder::Record);
    Steer(Recording, /*IsRelied=*/false);
    Scan = buildScan(Loop, *Inputs, Recording, Listed.ScannedCount);
    Trace = buildTrace(Loop, *Inputs, Recording);
  }
}

void Reader::compile(ReadLoop &Result, Function &Body) {
  Options Chosen = Given.Chosen;
  std::string GpuRefusal;
  if (NeedsHost && (Chosen.Cuda || Chosen.Emu))
    GpuRefusal = StringRef(Opacity).split(';').first;
  if (NeedsHost && !Chosen.Cpu)
    throw Unsupported(GpuRefusal);
  if (NeedsHost)
    Chosen.Cuda = Chosen.Emu = false;
  Function *Functions[] = {&Body};
  Surroundings Site = Given.Site;
  Site.Functions = Functions;
  Result.Compiled = Compilation(Result.Model, Chosen, Site).finish();
  Result.Compiled.Flags |= Given.Flags;
  if (NeedsHost) {
    Result.Compiled.GpuRefusal = GpuRefusal;
    Result.Compiled.Flags |= ACCEL_REGION_USES_FLOATS;
  }
}

/// Emits the calls of the runtime. Kernels that may run past a rare path take
/// geometrically growing stretches of the loop, so that they waste little if it
/// comes early.
void Reader::emitRuns(const ReadLoop &Result, const Kernel &Built) {
  constexpr int64_t FirstStretch = 64, Growth = 8;
  const bool Overruns = Rare != RarePaths::AreNotReached;
  Type *Word = B.getInt64Ty();
  Value *All = Counted.Iterations, *Zero = B.getInt64(0);
  Value *FrameStart = B.temporary(Inputs->bytes(), 16, "frame");
  Inputs->fill(B, FrameStart);
  Value *Values = B.spill(Listed.Values, "values");
  Descriptors Records(*Entry.getParent());
  Constant *Described = Listed.describe(
      Records,
      (Original.Note.IsIndependent ? ACCEL_SURVEY_INDEPENDENT : 0) |
          (isOpaque() ? ACCEL_SURVEY_INCOMPLETE : 0) |
          (Overruns ? ACCEL_SURVEY_OVERRUNS : 0),
      std::ssize(Result.Model.Parameters), std::ssize(Result.Model.Arrays),
      Scan, Trace, Find);

  BasicBlock *Before = B.GetInsertBlock(), *Run = B.newBlock("run");
  B.CreateBr(Run);
  B.SetInsertPoint(Run);
  PHINode *Begin = B.CreatePHI(Word, 2, "begin");
  Begin->addIncoming(Zero, Before);
  Value *End = All;
  if (Overruns)
    End = B.CreateBinaryIntrinsic(
        Intrinsic::smin, All,
        B.CreateAdd(B.CreateMul(Begin, B.getInt64(Growth)),
                    B.getInt64(FirstStretch)));
  SurveyedRun Asked = {
      .Parameters = {Begin, End, B.CreatePtrToInt(FrameStart, Word)},
      .Inspection = B.spill({Described, Values, FrameStart, Begin, End,
                             B.CreateZExt(Counted.IsWhole, Word), Zero},
                            "inspection"),
      .IfClauseFalse = B.getFalse(),
      .Unreadable =
          B.CreateAnd(B.CreateNot(Memory.AreLoaded), B.CreateIsNotNull(All))};
  for (const BandLoop &Inner : Listed.Band)
    Asked.Parameters.insert(std::prev(Asked.Parameters.end()), Inner.Count);
  for (Value *Slot : Built.Slots)
    Asked.Parameters.push_back(B.CreatePtrToInt(Slot, Word));
  for (const Survey::Array &Array : Listed.Arrays)
    Asked.Arrays.push_back(
        {Array.Name, Array.Type, Array.Base ? Array.Base : Records.null()});
  if (Original.Note.If) {
    const auto Used = Iteration::liveIns(Original);
    Asked.IfClauseFalse = B.CreateIsNull(B.CreateLoad(
        B.getInt32Ty(),
        Entry.getArg(1 + (find(Used, Original.Note.If) - Used.begin()))));
  }
  Value *State = Entry.getArg(0);
  auto [Request, Ran] =
      emitSurveyedRun(B, Result.Model, Result.Compiled, Asked, State, Pace);

  Value *Done = B.CreateLoad(
      Word, B.word(Asked.Inspection, offsetof(accel_inspection, end) / 8));
  if (FirstRare)
    Done = B.CreateBinaryIntrinsic(Intrinsic::smin, Done,
                                   B.CreateLoad(Word, FirstRare->Slot));
  Done = B.CreateSelect(Ran, Done, Begin);
  Begin->addIncoming(Done, B.GetInsertBlock());
  BasicBlock *After = B.newBlock("ran");
  B.CreateCondBr(
      B.CreateAnd({B.getInt1(Overruns), Ran, B.CreateICmpEQ(Done, End),
                   B.CreateICmpSLT(End, All)}),
      Run, After);
  B.SetInsertPoint(After);

  Value *Any = B.CreateIsNotNull(Done);
  Carried->writeBack(Any);
  B.when(Any, [&] {
    for (const Induction &IV : Inductions)
      Memory.store(IV.Of, IV.after(B, Done));
  });
  Value *IsOver = B.CreateAnd(Counted.IsWhole, B.CreateICmpEQ(Done, All));
  B.when(B.CreateAnd(Ran, B.CreateNot(IsOver)), [&] {
    B.call("accel_region_yield", B.getVoidTy(), {Request, State});
  });
  B.CreateRet(B.CreateOr(Any, Ran));
}

/// Inserts the call of the entry function. An unaliased scalar is passed as a
/// copy, so that the original's address does not escape.
CallInst *Reader::callBeforeLoop() {
  IRBuilder<> At(Original.Blocks.getLoopPreheader()->getTerminator());
  IRBuilder<> Start(&At.GetInsertBlock()->getParent()->getEntryBlock().front());
  SmallVector<Value *> Arguments = {Given.Marker.getArgOperand(marker::State)};
  SmallVector<std::pair<AllocaInst *, Value *>> Lent;
  for (Value *Used : Iteration::liveIns(Original)) {
    Arguments.push_back(Used);
    auto *Slot = dyn_cast<AllocaInst>(Used);
    if (!isUnaliased(Slot) || Slot->isArrayAllocation() ||
        Slot->getAllocatedType()->isAggregateType())
      continue;
    Arguments.back() = Start.CreateAlloca(Slot->getAllocatedType());
    At.CreateStore(At.CreateLoad(Slot->getAllocatedType(), Slot),
                   Arguments.back());
    if (any_of(Memory.All, [&](const Cell &Kept) {
          return Kept.IsWritten &&
                 Loop.input(Loop.argument(Kept.Base)).Variable == Slot;
        }))
      Lent.emplace_back(Slot, Arguments.back());
  }
  CallInst *Started = At.CreateCall(&Entry, Arguments);
  for (auto [Slot, Copy] : Lent)
    At.CreateStore(At.CreateLoad(Slot->getAllocatedType(), Copy), Slot);
  return Started;
}

static void verify(const Function &F) {
  std::string Problem;
  raw_string_ostream Stream(Problem);
  if (verifyFunction(F, &Stream))
    throw InternalError(StringRef(Problem).trim().str());
}

ReadLoop Reader::read(isl::ctx Isl) {
  // Return at once if the rung above has already chosen the original code.
  B.returnIf(B.CreateIsNotNull(B.CreateLoad(B.getPtrTy(), Entry.getArg(0))));
  if (Given.IsPaced)
    Pace = emitPace(B);
  normalize();
  Carried.emplace(Loop, Memory);
  survey();
  const Kernel Built(Loop, Listed, *Carried, *Inputs, Rare, FirstRare,
                     NeedsHost);
  if (Inputs->bytes() > MostFrameBytes && !NeedsHost)
    throw Unsupported(
        "it uses too many variables; split it into smaller loops");
  for (const Function *Generated : {Built.Body, Scan, Trace, Find})
    if (Generated)
      verify(*Generated);

  ReadLoop Result = {Built.describe(Isl, Given.Whole.Where, Inputs->bytes())};
  Result.Model.LastLine = Given.Whole.LastLine;
  Result.Model.TouchesAnything =
      isOpaque() || Find || Rare != RarePaths::AreNotReached ||
      any_of(Listed.Arrays,
             [](const Survey::Array &Array) { return !Array.Base; });
  accel::verify(Result.Model);
  compile(Result, *Built.Body);
  Built.Body->eraseFromParent();
  if (!Result.Compiled.Refusal.empty())
    return Result;
  emitRuns(Result, Built);
  verify(Entry);
  Result.Started = callBeforeLoop();
  return Result;
}

ReadLoop readLoop(const Request &Given, isl::ctx Isl) {
  Function &Parent = *Given.Note.getFunction();
  if (Parent.hasFnAttribute(Attribute::StrictFP))
    throw Unsupported("its function may test or change the floating-point "
                      "environment");
  const DominatorTree Dominators(Parent);
  const LoopInfo Loops(Dominators);
  llvm::Loop *Blocks = Loops.getLoopFor(Given.Note.getParent());
  if (!Blocks || Blocks->contains(&Given.Marker) ||
      !Blocks->getLoopPreheader() || isa<PHINode>(Blocks->getHeader()->front()))
    throw Sequential("no iteration goes on to the next");
  const LoopNote Note(Given.Note);
  const OriginalLoop Original = {*Blocks, Dominators, Note, Given.Declared,
                                 Given.Constants};

  auto Read = [&](std::string Opacity) {
    SmallVector<Type *> Types = {PointerType::getUnqual(Parent.getContext())};
    append_range(Types, map_range(Iteration::liveIns(Original),
                                  std::mem_fn(&Value::getType)));
    Function *Entry =
        createFunctionLike(Parent, "accel.enter." + Given.Site.Name,
                           Type::getInt1Ty(Parent.getContext()), Types);
    Entry->addFnAttr(Attribute::NoInline);
    return Reader(Given, Original, *Entry, std::move(Opacity)).read(Isl);
  };
  Function &Last = Parent.getParent()->getFunctionList().back();
  try {
    return Read("");
  } catch (const Unsupported &Why) {
    if (!Note.IsIndependent)
      throw;
    discardFunctionsAfter(Last);
    return Read(Why.what());
  }
}

} // namespace accel::reader
