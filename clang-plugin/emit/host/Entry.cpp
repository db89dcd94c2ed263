// Emits a region's entry code.

#include "emit/host/Entry.h"
#include "emit/host/Descriptors.h"
#include "emit/host/Host.h"
#include "emit/support/BodyBuilder.h"
#include "emit/translate/Expressions.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace accel {

static constexpr const char *OverflowFailure =
    "a size or a subscript overflows 64 bits";

namespace {
class EntryBuilder {
public:
  EntryBuilder(BodyBuilder &B, const Region &Input,
               const CompiledRegion &Compiled)
      : F(*B.GetInsertBlock()->getParent()), Input(Input), Compiled(Compiled),
        Entry(Compiled.Mapped.OnEntry), Records(*F.getParent()), B(B), Exact(B),
        Estimates(B, 64), Overflow(B.getFalse()), Unreadable(B.getFalse()),
        LastPage(B.getInt64(-1)) {}

  /// Call one of these two before `enter`. \p Functions take the frame, which
  /// is the first argument of the function being built.
  void evaluateParameters(ArrayRef<Function *> Functions);
  void takeParameters(const SurveyedRun &Run);

  /// Call these before and after `evaluateParameters`, to spare a run the
  /// calls that an idle runtime does not need.
  void askIfIdle();
  void returnIfSmall(Value *State);

  Entered enter(Value *State, Constant *Pace);

private:
  /// A hoisted load. Bytes is 0 at run time if it was skipped.
  struct HoistedLoad {
    const Parameter &Of;
    Value *Bytes;
  };
  bool isRefused() const { return !Compiled.Refusal.empty(); }
  Value *evaluate(const Expr &E, Value *Matters);
  Value *holds(const Expr &E, Value *Matters);
  Value *pointer(const std::string &Parameter);
  Value *spill(ArrayRef<Value *> Words, const Twine &Name);
  Value *evaluateParameter(const Parameter &Param, const Expr &Guard,
                           Function *Computes);
  Value *prepareLoad(const Parameter &Param, Value *Check);
  void bind(const Parameter &Param, Value *Given);
  void addBox(const plan::Box &Box, unsigned Rank);
  void addArray(const plan::Transfer &Transfer);
  void addBase(StringRef Name, int64_t Flags, Value *Base, Value *Bytes,
               ScalarType Type = ScalarType::Opaque);
  Value *describeArrays();
  Value *describeRegion();

  Function &F;
  const Region &Input;
  const CompiledRegion &Compiled;
  const plan::Entry &Entry;
  const SurveyedRun *Surveyed = nullptr;
  Descriptors Records;
  BodyBuilder &B;
  CheckedEmitter Exact;
  IndexEmitter Estimates;
  /// Whether any value that the request uses has overflowed so far.
  Value *Overflow;
  /// Whether a hoisted load was of unreadable memory.
  Value *Unreadable;
  /// The page of the latest hoisted load, or -1.
  Value *LastPage;
  /// The result of accel_idle_state, if that was called.
  Value *IdleState = nullptr;
  /// Whether an unreadable load or an overflow left some parameters
  /// unevaluated.
  Value *Incomplete = nullptr;
  std::vector<Value *> Parameters;
  std::vector<HoistedLoad> Loads;
  /// The words of the request's arrays.
  std::vector<Value *> Arrays;
};
} // namespace

/// Emits `Wanted ? Compute() : Otherwise`.
static Value *chooseLazily(BodyBuilder &B, Value *Wanted, Value *Otherwise,
                           function_ref<Value *()> Compute) {
  if (Wanted == B.getTrue())
    return Compute();
  BasicBlock *Skipped = B.GetInsertBlock(), *Taken = nullptr;
  Value *Computed = nullptr;
  B.when(Wanted, [&] {
    Computed = Compute();
    Taken = B.GetInsertBlock();
  });
  PHINode *Result = B.CreatePHI(Computed->getType(), 2);
  Result->addIncoming(Computed, Taken);
  Result->addIncoming(Otherwise, Skipped);
  return Result;
}

/// Evaluates \p E. Its overflow counts as a failure only if \p Matters is true.
Value *EntryBuilder::evaluate(const Expr &E, Value *Matters) {
  Checked Result = Exact.value(E);
  Overflow = either(B, Overflow, both(B, Matters, Result.Overflow));
  return Result.Value;
}

Value *EntryBuilder::holds(const Expr &E, Value *Matters) {
  Checked Result = Exact.condition(E);
  Overflow = either(B, Overflow, both(B, Matters, Result.Overflow));
  return Result.Value;
}

Value *EntryBuilder::pointer(const std::string &Parameter) {
  return B.CreateIntToPtr(Exact.value(Expr::variable(Parameter)).Value,
                          B.getPtrTy());
}

/// An array of \p Words: constant data if it can be, and otherwise on the
/// stack.
Value *EntryBuilder::spill(ArrayRef<Value *> Words, const Twine &Name) {
  if (all_of(Words, IsaPred<Constant>))
    return Records.table(map_to_vector(Words, CastTo<Constant>), Name);
  return B.spill(Words, Name);
}

void EntryBuilder::askIfIdle() {
  IdleState =
      B.call("accel_idle_state", B.getPtrTy(), {B.getInt64(ACCEL_ABI_VERSION)});
}

/// A run that fails a test goes to the runtime, as its estimate means nothing.
void EntryBuilder::returnIfSmall(Value *State) {
  Value *IsSmall = B.CreateICmpSLT(Estimates.saturated(Entry.Work),
                                   B.getInt64(ACCEL_LEAST_WORK));
  Value *Fails = either(B, Incomplete, B.CreateIsNull(IdleState));
  for (const plan::Test &Test : Entry.Tests) {
    const Checked Holds = Exact.condition(Test.Holds);
    Fails =
        either(B, Fails, either(B, B.CreateNot(Holds.Value), Holds.Overflow));
  }
  Value *Returns = both(B, IsSmall, B.CreateNot(Fails));
  B.when(Returns, [&] { B.CreateStore(IdleState, State); });
  B.returnIf(Returns);
}

/// Where to make \p Param's load, or null if \p Check finds it unreadable.
Value *EntryBuilder::prepareLoad(const Parameter &Param, Value *Check) {
  Value *Address = pointer(Param.LoadAddress);
  Value *Asks =
      IdleState ? either(B, Check, B.CreateIsNull(IdleState)) : B.getTrue();
  return chooseLazily(B, Asks, Address, [&] {
    return B.call("accel_prepare_load", B.getPtrTy(),
                  {Address, B.getInt64(Param.LoadBytes),
                   B.CreateZExt(Check, B.getInt32Ty()),
                   B.temporary(16, 16, "room")});
  });
}

Value *EntryBuilder::evaluateParameter(const Parameter &Param,
                                       const Expr &Guard, Function *Computes) {
  Value *Wanted = holds(Guard, B.getTrue());
  // Stop after a failure, since a later function may repeat the failed load.
  Wanted = both(B, Wanted, B.CreateNot(either(B, Overflow, Unreadable)));
  Value *Source = ConstantPointerNull::get(B.getPtrTy());
  if (!Param.LoadAddress.empty()) {
    Value *Bytes = B.getInt64(Param.LoadBytes);
    // The runtime's test is a system call, which a load beside the last one can
    // do without. AddressSanitizer guards less than a page.
    constexpr int64_t LeastPageBits = 12;
    Value *First = Exact.value(Expr::variable(Param.LoadAddress)).Value;
    Value *Page = B.CreateLShr(First, LeastPageBits);
    Value *Check = B.getInt1(Param.Speculative);
    if (Param.Speculative &&
        !Computes->hasFnAttribute(Attribute::SanitizeAddress)) {
      Value *Last = B.CreateAdd(First, B.getInt64(Param.LoadBytes - 1));
      Check =
          B.CreateOr(B.CreateICmpNE(Page, LastPage),
                     B.CreateICmpNE(Page, B.CreateLShr(Last, LeastPageBits)));
    }
    Source = chooseLazily(B, Wanted, Source,
                          [&] { return prepareLoad(Param, Check); });
    if (Param.Speculative) {
      Value *Ready = B.CreateIsNotNull(Source);
      Unreadable = either(B, Unreadable, both(B, Wanted, B.CreateNot(Ready)));
      Wanted = Ready;
    }
    LastPage = B.CreateSelect(Wanted, Page, LastPage);
    Loads.push_back({Param, B.CreateSelect(Wanted, Bytes, B.getInt64(0))});
  }
  return chooseLazily(B, Wanted, B.getInt64(0), [&] {
    return B.CreateCall(Computes, {F.getArg(0), Source});
  });
}

void EntryBuilder::bind(const Parameter &Param, Value *Given) {
  Parameters.push_back(Given);
  Exact.bind(Param.Name, Given);
  Estimates.bind(Param.Name, Given);
}

void EntryBuilder::evaluateParameters(ArrayRef<Function *> Functions) {
  for (auto [Param, Guard] : zip(Input.Parameters, Entry.Guards)) {
    bind(Param, evaluateParameter(Param, Guard, Functions[Param.Function]));
    Parameters.back()->setName(Param.Name);
  }
  Incomplete = either(B, Overflow, Unreadable);
}

void EntryBuilder::takeParameters(const SurveyedRun &Run) {
  Surveyed = &Run;
  for (auto [Param, Given] : zip_equal(Input.Parameters, Run.Parameters))
    bind(Param, Given);
  Incomplete = Unreadable = Run.Unreadable;
}

void EntryBuilder::addBox(const plan::Box &Box, unsigned Rank) {
  Value *Present = holds(Box.Present, B.getTrue());
  Arrays.push_back(evaluate(Box.Offset, Present));
  Arrays.push_back(
      B.CreateSelect(Present, evaluate(Box.Bytes, Present), B.getInt64(0)));
  SmallVector<Value *> Counts(Rank, B.getInt64(1));
  for (auto [Count, Word] : zip(Box.Counts, Counts))
    Word = evaluate(Count, Present);
  Arrays.push_back(spill(Counts, "counts"));
}

void EntryBuilder::addArray(const plan::Transfer &Transfer) {
  const Array &Moved = Input.Arrays[Transfer.Array];
  Records.addArray(Moved.Spelling,
                   (Transfer.ByValue ? ACCEL_ARRAY_HOST_ONLY : 0) |
                       (Moved.LiveOut ? ACCEL_ARRAY_LIVE_OUT : 0) |
                       (Surveyed ? ACCEL_ARRAY_STAND_IN : 0) |
                       (Moved.SkipUpload ? ACCEL_ARRAY_SKIP_UPLOAD : 0),
                   Moved.rank(), Moved.ElementBytes, Moved.Type);
  Value *Touched = holds(Transfer.Touched.Present, B.getTrue());
  SmallVector<Value *> Strides;
  for (const Expr &Stride : Moved.Strides)
    Strides.push_back(evaluate(Stride, Touched));
  append_values(Arrays, pointer(Moved.Base), spill(Strides, "strides"));
  for (const plan::Box *Box :
       {&Transfer.Touched, &Transfer.LiveIn, &Transfer.Written})
    addBox(*Box, Moved.rank());
  for (const Expr *Flag : {&Transfer.WritesAll, &Transfer.Readable})
    Arrays.push_back(B.CreateZExt(holds(*Flag, Touched), B.getInt64Ty()));
}

/// Adds an array that has no subscripts, and whose \p Bytes are only read.
void EntryBuilder::addBase(StringRef Name, int64_t Flags, Value *Base,
                           Value *Bytes, ScalarType Type) {
  Records.addArray(Name, Flags, 0, std::max<int64_t>(bytesOf(Type), 1), Type);
  Value *Zero = B.getInt64(0);
  append_range(Arrays,
               ArrayRef<Value *>{Base, Zero, Zero, Bytes, Zero, Zero, Bytes,
                                 Zero, Zero, Zero, Zero, Zero, B.getInt64(1)});
  static_assert(sizeof(accel_array) == size_t{13} * 8);
}

Value *EntryBuilder::describeArrays() {
  if (isRefused()) {
    for (const Array &Used : Input.Arrays)
      if (!Used.isLocal())
        addBase(Used.Spelling, ACCEL_ARRAY_LIVE_OUT, pointer(Used.Base),
                B.getInt64(0));
  } else {
    for (const plan::Transfer &Transfer : Entry.Transfers)
      addArray(Transfer);
  }
  if (Surveyed)
    for (const auto &[Name, Type, Base] : Surveyed->Arrays)
      addBase(Name, ACCEL_ARRAY_LIVE_OUT, Base, B.getInt64(0), Type);
  for (const HoistedLoad &Load : Loads)
    addBase(Load.Of.Spelling, ACCEL_ARRAY_HOST_ONLY,
            pointer(Load.Of.LoadAddress), Load.Bytes);
  return spill(Arrays, "arrays");
}

Value *EntryBuilder::describeRegion() {
  Module &M = *F.getParent();
  // CUDA programs with one plan differ only in their PTX.
  std::map<std::pair<accel_program_kind, const plan::Program *>, Function *>
      Hosts;
  for (const CompiledProgram &Program : Compiled.Programs) {
    if (Program.Kind != ACCEL_PROGRAM_CUDA)
      embed(Program.Code, M);
    Function *&Host = Hosts[{Program.Kind, Program.Plan}];
    if (!Host)
      Host = emitHostCode(M, Input, Entry.Transfers, Program);
    Records.addProgram(Program, Host);
  }
  auto Describe = [&](bool TouchesAnything) {
    return Records.region(
        Input.Where,
        Compiled.Flags | (TouchesAnything ? ACCEL_REGION_TOUCHES_ANYTHING : 0),
        Compiled.Refusal, Compiled.GpuRefusal);
  };
  Value *Usual = Describe(Input.TouchesAnything);
  // Without every base, the runtime cannot know what the original code touches.
  return Incomplete == B.getFalse()
             ? Usual
             : B.CreateSelect(Incomplete, Describe(true), Usual);
}

Entered EntryBuilder::enter(Value *State, Constant *Pace) {
  Value *Boxes = describeArrays();
  struct FinalStore {
    const plan::FinalStore &Of;
    Value *When, *Contents;
  };
  std::vector<FinalStore> Stores;
  Value *Failure = Records.string(""),
        *IfClauseFalse = Surveyed ? Surveyed->IfClauseFalse : B.getFalse();
  Value *Zero = B.getInt64(0), *Work = Zero, *Span = Zero, *Launches = Zero,
        *GpuSpan = Zero;
  auto FailIf = [&](Value *Failed, StringRef Reason) {
    if (Failed != B.getFalse())
      Failure = B.CreateSelect(Failed, Records.string(Reason), Failure);
  };
  if (!isRefused()) {
    for (const plan::FinalStore &Store : Entry.FinalStores) {
      Value *When = holds(Store.When, B.getTrue());
      Stores.push_back({Store, When, evaluate(Store.Value, When)});
    }
    FailIf(Overflow, OverflowFailure);
    // A later select overrides an earlier one, so going backwards reports the
    // first test that fails.
    for (const plan::Test &Test : reverse(Entry.Tests)) {
      Checked Holds = Exact.condition(Test.Holds);
      Value *Fails = B.CreateNot(Holds.Value);
      if (Test.IsIfClause)
        IfClauseFalse = either(B, IfClauseFalse, Fails);
      else
        FailIf(Fails, Test.Failure.empty() ? "a test failed" : Test.Failure);
      FailIf(Holds.Overflow, OverflowFailure);
    }
    FailIf(Unreadable, "a bound or a base is in memory that cannot be read");
    Work = Estimates.saturated(Entry.Work);
    Span = Estimates.saturated(Entry.Span);
    Launches = Estimates.saturated(Entry.Launches);
    GpuSpan =
        Entry.GpuSpan == Entry.Span ? Span : Estimates.saturated(Entry.GpuSpan);
  }
  Value *Request =
      spill({describeRegion(), spill(Parameters, "parameters"), Boxes, Failure,
             B.CreateZExt(IfClauseFalse, B.getInt64Ty()), Work, Span, Launches,
             GpuSpan, Surveyed ? Surveyed->Inspection : Records.null(),
             Pace ? Pace : Records.null()},
            "request");
  Value *Ran = B.CreateIsNotNull(
      B.call("accel_region_enter", B.getInt32Ty(), {Request, State}));
  for (const FinalStore &Store : Stores)
    B.when(both(B, Ran, Store.When), [&] {
      B.CreateAlignedStore(
          B.CreateSExtOrTrunc(Store.Contents, B.getIntNTy(8 * Store.Of.Bytes)),
          pointer(Store.Of.Address), Align(1));
    });
  return {Request, Ran};
}

Constant *emitPace(BodyBuilder &B) {
  Type *Word = B.getInt64Ty();
  Type *Words = ArrayType::get(Word, sizeof(accel_pace) / 8);
  auto *Pace = new GlobalVariable(*B.GetInsertBlock()->getModule(), Words,
                                  false, GlobalValue::PrivateLinkage,
                                  Constant::getNullValue(Words), "accel.pace");
  LoadInst *Skips = B.CreateLoad(Word, Pace);
  Skips->setAtomic(AtomicOrdering::Monotonic);
  Value *IsDue = B.CreateICmpSGT(Skips, B.getInt64(0));
  B.when(IsDue, [&] {
    B.CreateStore(B.CreateSub(Skips, B.getInt64(1)), Pace)
        ->setAtomic(AtomicOrdering::Monotonic);
  });
  B.returnIf(IsDue);
  return Pace;
}

Entered emitSurveyedRun(BodyBuilder &B, const Region &Input,
                        const CompiledRegion &Compiled, const SurveyedRun &Run,
                        Value *State, Constant *Pace) {
  EntryBuilder Builder(B, Input, Compiled);
  Builder.takeParameters(Run);
  return Builder.enter(State, Pace);
}

Function *emitEntry(Module &M, const Region &Input,
                    const CompiledRegion &Compiled, const Surroundings &Site,
                    bool IsPaced) {
  Type *Pointer = PointerType::getUnqual(M.getContext());
  Function *F =
      createFunction(M, "accel.enter." + Site.Name,
                     Type::getInt32Ty(M.getContext()), {Pointer, Pointer});
  // Keep its stack and its code out of the user's function.
  F->addFnAttr(Attribute::NoInline);
  // The SLP vectoriser would spend seconds on the records of so many arrays.
  if (Input.Arrays.size() > 64)
    F->addFnAttr(Attribute::NoImplicitFloat);
  // LLVM inlines the parameters' functions only if these attributes match.
  for (StringRef Name : {"target-cpu", "target-features", "tune-cpu"})
    if (Site.Parent.hasFnAttribute(Name))
      F->addFnAttr(Site.Parent.getFnAttribute(Name));
  BodyBuilder B(*F);
  Constant *Pace = IsPaced ? emitPace(B) : nullptr;
  EntryBuilder Builder(B, Input, Compiled);
  // A paced region has its own way around the runtime, which must set it.
  const bool HasShortcut = !IsPaced && Compiled.Refusal.empty();
  if (HasShortcut)
    Builder.askIfIdle();
  Builder.evaluateParameters(Site.Functions);
  if (HasShortcut)
    Builder.returnIfSmall(F->getArg(1));
  B.CreateRet(
      B.CreateZExt(Builder.enter(F->getArg(1), Pace).Ran, B.getInt32Ty()));
  return F;
}

} // namespace accel
