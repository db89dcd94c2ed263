// Lists an iteration's accesses to shared memory, for the runtime to test.

#include "reader/Survey.h"
#include "emit/Routines.h"
#include "reader/Calls.h"
#include "reader/Slice.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

#include "emit/Reductions.h"
#include <bit>

using namespace llvm;

namespace accel::reader {

namespace {
/// The input that an address comes from, after so many loads.
struct Origin {
  Argument *Root = nullptr;
  unsigned Loads = 0;

  auto operator<=>(const Origin &) const = default;
};
} // namespace

static Origin originOf(const Value *Pointer) {
  for (Origin Found; Found.Loads < 8; ++Found.Loads) {
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
    if (const auto *Input = find_if(Objects, IsaPred<Argument>);
        Input != Objects.end())
      return {const_cast<Argument *>(cast<Argument>(*Input)), Found.Loads};
    const auto *Load = find_if(Objects, IsaPred<LoadInst>);
    if (Load == Objects.end())
      break;
    Pointer = cast<LoadInst>(*Load)->getPointerOperand();
  }
  return {};
}

static std::string nameOf(Origin From, Iteration &Loop) {
  return From.Root ? Loop.input(From.Root).Name : "a pointer";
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
          any_of(Body.args(), [&](const Argument &Each) {
            return !Loop.isInvariant(&Each) && Deciding.contains(&Each);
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

/// Throws if a pointer to the iteration's own memory could come to be taken for
/// one to shared memory.
static void requireNoEscape(Instruction &I) {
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

accel_operand Survey::operandFor(Value *OnHost) {
  if (auto *Number = dyn_cast<ConstantInt>(OnHost);
      Number && Number->getValue().isSignedIntN(63))
    return 2 * Number->getSExtValue();
  auto Known = find(Values, OnHost);
  if (Known == Values.end())
    Known = Values.insert(Known, OnHost);
  return 2 * (Known - Values.begin()) + 1;
}

accel_access &Survey::add(StringRef Name, int64_t Flags) {
  Names.push_back(Name.str());
  return Accesses.emplace_back(
      accel_access{.array = -1, .flags = Flags, .guard = -1, .scanned = -1});
}

class Survey::Lister {
public:
  explicit Lister(Survey &Into)
      : Into(Into), Loop(Into.Loop), Known(Loop.body()), SE(Known.Evolution),
        Linear(Loop, Known), Conditions(Linear, Known) {}
  void run();

private:
  /// An address: a form, plus terms that are none.
  struct Address {
    Form Regular;
    Limits Needs;
    SmallVector<const SCEV *> Irregular;
  };

  void addAccess(Use &Pointer);
  int64_t arrayFor(const SCEV *Base, Origin From, const Instruction &I);
  void requireNoRecurrence();
  bool addIfLinear(Address &Sum, const SCEV *Term, const BasicBlock &Block,
                   unsigned Counters);
  void addTerms(Address &Sum, const SCEV *Term, const BasicBlock &Block);
  std::optional<int64_t> extentIfUnwritten(const SCEV *Base);
  void scan(accel_access &Made, const SCEV *Term, Instruction &I);

  accel_operand encode(const SCEV *Invariant);
  accel_form encode(const Form &Value);
  void encode(const Limits &Needs, auto &Owner);

  Survey &Into;
  Iteration &Loop;
  Shape Known;
  ScalarEvolution &SE;
  Forms Linear;
  Guards Conditions;
  std::map<std::pair<Origin, bool>, int64_t> ArrayIndices;
  DenseMap<const SCEV *, accel_operand> Operands;
  DenseMap<std::pair<const SCEV *, const BasicBlock *>, int64_t> Scanned;
  SmallPtrSet<const Value *, 8> WrittenRoots;
  /// The linear accesses that are made wherever their guards hold.
  SmallVector<std::pair<size_t, Form>> Certain;
};

accel_operand Survey::Lister::encode(const SCEV *Invariant) {
  auto [Entry, IsNew] = Operands.try_emplace(Invariant);
  if (IsNew)
    Entry->second = Into.operandFor(Linear.onHost(Invariant));
  return Entry->second;
}

accel_form Survey::Lister::encode(const Form &Value) {
  accel_form Coded = {encode(Value[0])};
  for (auto [Code, Factor] : zip(Coded.factors, drop_begin(Value)))
    Code = encode(Factor);
  return Coded;
}

void Survey::Lister::encode(const Limits &Needs, auto &Owner) {
  Owner.first_limit = std::ssize(Into.Limited);
  Owner.limit_count = std::ssize(Needs);
  for (const Limit &Each : Needs)
    Into.Limited.push_back({encode(Each.Value), Each.Least, Each.Greatest});
}

int64_t Survey::Lister::arrayFor(const SCEV *Base, Origin From,
                                 const Instruction &I) {
  const ScalarType Type =
      isa<MemIntrinsic>(I)
          ? ScalarType::Opaque
          : scalarOf(getLoadStoreType(&I)->getScalarType(), /*IsSigned=*/true);
  const bool IsDirect = Linear.isInvariant(Base);
  auto [Entry, IsNew] =
      ArrayIndices.try_emplace({From, IsDirect}, Into.Arrays.size());
  if (IsNew)
    Into.Arrays.push_back(
        {nameOf(From, Loop), IsDirect ? Linear.onHost(Base) : nullptr, Type});
  if (Into.Arrays[Entry->second].Type != Type)
    Into.Arrays[Entry->second].Type = ScalarType::Opaque;
  return Entry->second;
}

bool Survey::Lister::addIfLinear(Address &Sum, const SCEV *Term,
                                 const BasicBlock &Block, unsigned Counters) {
  Limits Needs;
  std::optional<Form> Found = Linear.linear(Term, Block, Needs);
  if (!Found || Forms::countersOf(*Found) & ~Counters)
    return false;
  Sum.Regular = Linear.sum(Sum.Regular, *Found);
  append_range(Sum.Needs, Needs);
  return true;
}

/// A form's range is that of the whole loop. So beside a scanned value, which a
/// trace finds for each iteration, it must not use the iteration's number.
void Survey::Lister::addTerms(Address &Sum, const SCEV *Term,
                              const BasicBlock &Block) {
  const unsigned Inner = Conditions.of(Block).Bounded & ~1U;
  if (addIfLinear(Sum, Term, Block, Inner))
    return;
  if (isa<SCEVAddExpr>(Term)) {
    for (const SCEV *Each : Term->operands())
      addTerms(Sum, Each, Block);
    return;
  }
  if (const auto *Steps = dyn_cast<SCEVAddRecExpr>(Term);
      Steps &&
      addIfLinear(Sum, SE.getMinusSCEV(Steps, Steps->getStart()), Block, Inner))
    return addTerms(Sum, Steps->getStart(), Block);
  Sum.Irregular.push_back(Term);
}

/// The size of the variable at \p Base, if the loop only reads it. No subscript
/// then needs a scan.
std::optional<int64_t> Survey::Lister::extentIfUnwritten(const SCEV *Base) {
  const auto *Leaf = dyn_cast<SCEVUnknown>(Base);
  if (!Leaf || !isa<Argument>(Leaf->getValue()) ||
      WrittenRoots.contains(Leaf->getValue()))
    return std::nullopt;
  const Value *Variable = Loop.input(Leaf->getValue()).Variable;
  if (const auto *Global = dyn_cast_if_present<GlobalVariable>(Variable);
      Global && (Global->isDeclaration() || Global->isInterposable()))
    return std::nullopt;
  return sizeOf(Variable, Loop.body().getDataLayout());
}

void Survey::Lister::scan(accel_access &Made, const SCEV *Term,
                          Instruction &I) {
  IRBuilder<> B(&I);
  const SCEV *Bytes =
      SE.getNoopOrZeroExtend(SE.getSCEV(bytesOf(I)), B.getInt64Ty());
  const SCEV *One = SE.getOne(B.getInt64Ty()), *Last = Term;
  Made.scale = 1;
  if (!Linear.isInvariant(Bytes)) {
    Last =
        SE.getAddExpr(Term, SE.getMinusSCEV(SE.getUMaxExpr(Bytes, One), One));
    Bytes = One;
  } else if (const auto *Product = dyn_cast<SCEVMulExpr>(Term)) {
    const auto *Scale = dyn_cast<SCEVConstant>(Product->getOperand(0));
    if (Scale && Product->getNumOperands() == 2 &&
        Scale->getAPInt().isStrictlyPositive() &&
        isa<SCEVSignExtendExpr, SCEVZeroExtendExpr>(Product->getOperand(1))) {
      Made.scale = Scale->getAPInt().getSExtValue();
      Term = Last = Product->getOperand(1);
    }
  }
  Made.bytes = encode(Bytes);
  Made.scanned = Into.ScannedCount;
  if (Term == Last)
    Made.scanned =
        Scanned.try_emplace({Term, I.getParent()}, Made.scanned).first->second;
  if (Made.scanned < Into.ScannedCount)
    return;
  Value *Least = Linear.expand(Term, &I);
  createPlaceholder(B, Placeholder::Record,
                    {B.getInt64(Into.ScannedCount++), Least,
                     Term == Last ? Least : Linear.expand(Last, &I)});
}

void Survey::Lister::addAccess(Use &Pointer) {
  auto &I = *cast<Instruction>(Pointer.getUser());
  const BasicBlock &Block = *I.getParent();
  const Guards::Context Where = Conditions.of(Block);
  Type *Word = Loop.Host.getInt64Ty();
  const SCEV *Pointed = SE.getSCEV(Pointer), *Base = SE.getPointerBase(Pointed);
  const SCEV *Whole = SE.getPtrToIntExpr(Pointed, Word);
  const SCEV *Bytes = SE.getNoopOrZeroExtend(SE.getSCEV(bytesOf(I)), Word);
  const Origin From = originOf(Pointer);

  accel_access &Made =
      Into.add(nameOf(From, Loop), isWrite(Pointer) ? ACCEL_ACCESS_WRITES : 0);
  Made.array = arrayFor(Base, From, I);
  Made.guard = Where.Innermost;
  if (!Into.Arrays[Made.array].Base)
    Made.flags |= ACCEL_ACCESS_INDIRECT;
  Address Sum = {Linear.constant(int64_t(0))};
  bool IsScattered = true;
  if (Linear.isInvariant(Bytes) &&
      addIfLinear(Sum, Whole, Block, Where.Bounded)) {
    Made.bytes = encode(Bytes);
    Made.flags |= Where.IsCertain ? ACCEL_ACCESS_CERTAIN : 0;
    if (Where.IsCertain)
      Certain.push_back({Into.Accesses.size() - 1, Sum.Regular});
    IsScattered = !Sum.Regular[1]->isZero() && Sum.Regular[1] != Bytes;
  } else if (std::optional<int64_t> Extent = extentIfUnwritten(Base)) {
    Sum.Regular = Linear.constant(Base);
    Made.bytes = 2 * *Extent;
    Into.IsTame = false;
  } else {
    addTerms(Sum, Whole, Block);
    Sum.Irregular.push_back(SE.getZero(Word));
    scan(Made, SE.getAddExpr(Sum.Irregular), I);
    Into.IsTame = false;
  }
  Made.address = encode(Sum.Regular);
  encode(Sum.Needs, Made);
  Into.Sites.push_back({&Pointer, Into.Accesses.size() - 1, IsScattered});
}

/// Throws if each iteration touches what the one before has, so that the
/// runtime's test would always fail.
void Survey::Lister::requireNoRecurrence() {
  for (const auto &[Writer, Written] : Certain) {
    if (!(Into.Accesses[Writer].flags & ACCEL_ACCESS_WRITES))
      continue;
    for (const auto &[Other, Touched] : Certain)
      if (Into.Accesses[Other].guard == Into.Accesses[Writer].guard &&
          Into.Accesses[Other].array == Into.Accesses[Writer].array &&
          equal(drop_begin(Written), drop_begin(Touched)) &&
          (SE.getAddExpr(Written[0], Written[1]) == Touched[0] ||
           SE.getAddExpr(Touched[0], Touched[1]) == Written[0]) &&
          !Written[1]->isZero())
        throw Sequential("its iterations depend on each other through '" +
                         Into.Names[Writer] + "'");
  }
}

void Survey::Lister::run() {
  Function &Body = Loop.body();
  SmallVector<Use *> Shared;
  for (Instruction &I : instructions(Body)) {
    requireNoEscape(I);
    Into.IsTame &= !isAllocation(&I) && !callsRoutine(I) &&
                   (!I.isIntDivRem() || isSafeToSpeculativelyExecute(&I));
    for (Use *Pointer : pointersOf(I)) {
      if (!Targets(*Pointer).MayBeShared) {
        Into.IsTame &=
            isa<AllocaInst>(Pointer->get()->stripInBoundsConstantOffsets());
        continue;
      }
      Shared.push_back(Pointer);
      if (isWrite(*Pointer))
        WrittenRoots.insert(originOf(*Pointer).Root);
    }
  }
  for (const llvm::Loop *Inner : Known.Loops.getLoopsInPreorder())
    Into.IsTame &= any_of(Inner->blocks(), [&](const BasicBlock *Block) {
      return Inner->isLoopLatch(Block) && Inner->getLoopLatch() &&
             Conditions.of(*Block).Bounded >> Inner->getLoopDepth() & 1;
    });

  for (Use *Pointer : Shared)
    addAccess(*Pointer);
  if (!Loop.Original.Note.IsIndependent)
    requireNoRecurrence();
  for (const CallInst *Leave : placeholders(Body, Placeholder::Leave))
    for (const BasicBlock *From : predecessors(Leave->getParent()))
      Into.add("", ACCEL_ACCESS_RARE_PATH).guard =
          Conditions.onEdge(*From, *Leave->getParent()).Innermost;
  for (const Guards::Guard &Each : Conditions.All)
    encode(Each.Needs, Into.Guarded.emplace_back(Each.Outer, Each.Kind,
                                                 encode(Each.Value)));
}

void Survey::addAccesses() { Lister(*this).run(); }

void Survey::addCells(const Cells &Memory) {
  for (const Cell &Each : Memory.All) {
    if (!Memory.mayBeAliased(Each) ||
        (Loop.Original.Note.IsIndependent && Each.IsCertain && !Each.IsWritten))
      continue;
    accel_access &Made = add(Loop.input(Loop.argument(Each.Base)).Name,
                             ACCEL_ACCESS_EXCLUSIVE | ACCEL_ACCESS_MOVED |
                                 (Each.IsWritten ? ACCEL_ACCESS_WRITES : 0));
    Made.address.constant = operandFor(
        Loop.Host.CreatePtrToInt(Each.Address, Loop.Host.getInt64Ty()));
    Made.bytes = 2 * Each.Bytes;
  }
}

void Survey::addProvisos(const Count &Counted) {
  accel_access &Made = add("", 0);
  Made.first_limit = std::ssize(Limited);
  Made.limit_count = std::ssize(Counted.Provisos);
  for (auto [Start, Step, Least, Greatest] : Counted.Provisos)
    Limited.push_back(
        {{operandFor(Start), {operandFor(Step)}}, Least, Greatest});
}

void Survey::noteSteering(const Slice &Early, bool IsRelied) {
  const DominatorTree Dominators(Loop.body());
  for (const Site &Read : Sites) {
    const auto *Load = cast<Instruction>(Read.Pointer->getUser());
    if (isWrite(*Read.Pointer) || !Early.contains(Load))
      continue;
    accel_access &Made = Accesses[Read.Access];
    Made.flags |= ACCEL_ACCESS_STEERS;
    for (const Site &Write : Sites) {
      if (!isWrite(*Write.Pointer))
        continue;
      // Before the runtime could tell, the host would have followed stale data.
      const accel_access &Other = Accesses[Write.Access];
      if (Other.array == Made.array &&
          (Other.scanned >= 0 || Made.scanned >= 0) &&
          !(Made.flags & ACCEL_ACCESS_INDIRECT))
        throw Unsupported("it writes '" + Names[Read.Access] +
                          "', which also decides what it does; add "
                          "'independent' if no iteration depends on another");
      if (isPotentiallyReachable(cast<Instruction>(Write.Pointer->getUser()),
                                 Load, nullptr, &Dominators))
        Made.flags |=
            ACCEL_ACCESS_EXCLUSIVE | (IsRelied ? ACCEL_ACCESS_MOVED : 0);
    }
  }
}

void Survey::noteReplayed(const Value *Load) {
  for (const Site &Each : Sites)
    if (Each.Pointer->getUser() == Load)
      Accesses[Each.Access].flags |=
          ACCEL_ACCESS_EXCLUSIVE | ACCEL_ACCESS_MOVED;
}

Constant *Survey::describe(Descriptors &Records, int64_t Flags,
                           int64_t Parameters, int64_t FirstArray,
                           Function *Scan, Function *Trace,
                           Function *Find) const {
  auto WordsOf = [&]<typename Record>(const std::vector<Record> &All) {
    std::vector<Constant *> Words;
    for (const Record &Each : All)
      for (int64_t Word :
           std::bit_cast<std::array<int64_t, sizeof(Record) / 8>>(Each))
        Words.push_back(Records.number(Word));
    return Words;
  };
  std::vector<accel_access> Placed = Accesses;
  for (accel_access &Each : Placed)
    Each.array += Each.array < 0 ? 0 : FirstArray;
  std::vector<Constant *> Listed = WordsOf(Placed);
  static_assert(offsetof(accel_access, name) == 0);
  for (auto [Index, Name] : enumerate(Names))
    Listed[Index * sizeof(accel_access) / 8] =
        Records.string(Name.empty() ? "a variable" : Name);
  auto OrNull = [&](Function *F) { return F ? F : Records.null(); };
  return Records.table(
      {Records.number(Flags), Records.number(1), Records.number(Parameters),
       Records.number(std::ssize(Values)), Records.number(FirstArray),
       Records.table(WordsOf(Limited), "limits"),
       Records.number(std::ssize(Guarded)),
       Records.table(WordsOf(Guarded), "guards"),
       Records.number(std::ssize(Accesses)), Records.table(Listed, "accesses"),
       Records.number(ScannedCount), OrNull(Scan), OrNull(Trace), OrNull(Find)},
      "survey");
}

} // namespace accel::reader
