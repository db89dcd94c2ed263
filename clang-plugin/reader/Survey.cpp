// Lists an iteration's accesses to shared memory, for the runtime to test.

#include "reader/Survey.h"

#include "emit/statements/Imports.h"
#include "emit/support/Reductions.h"
#include "reader/Calls.h"
#include "reader/Scratch.h"
#include "reader/Slice.h"
#include "reader/Variables.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

#include <bit>
#include <set>

using namespace llvm;

namespace accel::reader {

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
  ~Lister();

  bool addScratch(const Cells &Memory);
  void addAccesses(bool MayCollapse);

private:
  /// An address: a linear form, plus terms that are not linear.
  struct Address {
    Form Regular;
    Limits Required;
    SmallVector<const SCEV *> Irregular;
  };

  void addAccess(Use &Pointer);
  int64_t arrayFor(const SCEV *Base, Origin From, const Instruction &I);
  void requireNoRecurrence();
  void addBand();
  /// The index in the survey of one of this analysis's guards.
  int64_t indexOf(int64_t Guard) const {
    return Guard < 0 ? -1 : FirstGuard + Guard;
  }
  bool addIfLinear(Address &Sum, const SCEV *Term, const BasicBlock &Block,
                   unsigned Counters);
  bool addIfWhollyLinear(Address &Sum, Use &Pointer);
  void addTerms(Address &Sum, const SCEV *Term, const BasicBlock &Block);
  std::optional<int64_t> extentIfUnwritten(const SCEV *Base);
  void scan(accel_access &Made, const SCEV *Term, Instruction &I);

  accel_operand encode(const SCEV *Invariant);
  accel_form encode(const Form &Value);
  void encode(const Limits &Required, auto &Owner);

  Survey &Into;
  Iteration &Loop;
  FunctionAnalyses Known;
  ScalarEvolution &SE;
  Forms Linear;
  Guards Conditions;
  std::map<std::pair<Origin, bool>, int64_t> ArrayIndices;
  DenseMap<const SCEV *, accel_operand> Operands;
  DenseMap<std::pair<const SCEV *, const BasicBlock *>, int64_t> Scanned;
  std::set<Origin> Written;
  /// The written arrays that have an irregular access. All their accesses are
  /// scanned, since a trace follows only those.
  std::set<Origin> Traced;
  /// One for each site.
  std::vector<Touch> Touches;
  const int64_t FirstGuard = std::ssize(Into.Guarded);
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

void Survey::Lister::encode(const Limits &Required, auto &Owner) {
  Owner.first_limit = std::ssize(Into.Limited);
  Owner.limit_count = std::ssize(Required);
  for (const Limit &Needed : Required)
    Into.Limited.push_back(
        {encode(Needed.Value), Needed.Least, Needed.Greatest});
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
  Limits Required;
  std::optional<Form> Found = Linear.linear(Term, Block, Required);
  if (!Found || Forms::countersOf(*Found) & ~Counters)
    return false;
  Sum.Regular = Linear.sum(Sum.Regular, *Found);
  append_range(Sum.Required, Required);
  return true;
}

/// Splits \p Term into linear and irregular parts. A trace evaluates the
/// scanned value per iteration, but the form over the whole loop, so the form
/// must not use the iteration's number.
void Survey::Lister::addTerms(Address &Sum, const SCEV *Term,
                              const BasicBlock &Block) {
  const unsigned Inner = Conditions.of(Block).Bounded & ~1U;
  if (addIfLinear(Sum, Term, Block, Inner))
    return;
  if (isa<SCEVAddExpr>(Term)) {
    for (const SCEV *Operand : Term->operands())
      addTerms(Sum, Operand, Block);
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
      Written.contains(originOf(Leaf->getValue())))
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

bool Survey::Lister::addIfWhollyLinear(Address &Sum, Use &Pointer) {
  auto &I = *cast<Instruction>(Pointer.getUser());
  return Linear.isInvariant(SE.getSCEV(bytesOf(I))) &&
         addIfLinear(
             Sum,
             SE.getPtrToIntExpr(SE.getSCEV(Pointer), Loop.Host.getInt64Ty()),
             *I.getParent(), Conditions.of(*I.getParent()).Bounded);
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
  Made.guard = indexOf(Where.Innermost);
  if (!Into.Arrays[Made.array].Base)
    Made.flags |= ACCEL_ACCESS_INDIRECT;
  Address Sum = {Linear.constant(int64_t(0))};
  const SCEV *Rest = nullptr;
  if (!Traced.contains(From) && addIfWhollyLinear(Sum, Pointer)) {
    Made.bytes = encode(Bytes);
    Made.flags |= Where.IsCertain ? ACCEL_ACCESS_CERTAIN : 0;
  } else if (std::optional<int64_t> Extent = extentIfUnwritten(Base)) {
    Sum.Regular = Linear.constant(Base);
    Made.bytes = 2 * *Extent;
    Rest = Whole;
    Into.IsSafeToOverrun = false;
  } else {
    addTerms(Sum, Whole, Block);
    Sum.Irregular.push_back(SE.getZero(Word));
    Rest = SE.getAddExpr(Sum.Irregular);
    scan(Made, Rest, I);
    Into.IsSafeToOverrun = false;
  }
  Made.address = encode(Sum.Regular);
  encode(Sum.Required, Made);
  Into.Sites.push_back({&Pointer, Into.Accesses.size() - 1});
  Touches.push_back(
      {&I, isWrite(Pointer), Made.array, Sum.Regular, Rest, Bytes});
}

/// Throws if each iteration touches what the one before has, so that the
/// runtime's test would always fail.
void Survey::Lister::requireNoRecurrence() {
  for (auto [Site, Write] : zip(Into.Sites, Touches)) {
    const accel_access &Made = Into.Accesses[Site.Access];
    const SCEV *Step = Write.Regular[1];
    if (!Write.Writes || !(Made.flags & ACCEL_ACCESS_CERTAIN) || Step->isZero())
      continue;
    for (auto [OtherSite, Other] : zip(Into.Sites, Touches))
      if (const accel_access &Beside = Into.Accesses[OtherSite.Access];
          Beside.flags & ACCEL_ACCESS_CERTAIN && Beside.guard == Made.guard &&
          equal(drop_begin(Write.Regular), drop_begin(Other.Regular)) &&
          (SE.getAddExpr(Write.Regular[0], Step) == Other.Regular[0] ||
           SE.getAddExpr(Other.Regular[0], Step) == Write.Regular[0]))
        throw Sequential("its iterations depend on each other through '" +
                         Into.Names[Site.Access] + "'");
  }
}

void Survey::Lister::addBand() {
  Into.Band = findBand(Loop, Known, Linear, Touches);
  if (Into.Band.size() != 1)
    return;
  // Mark the accesses that walk a row just as the write does. They must have
  // its guards, or equal bytes could belong to different inner iterations.
  const auto Write = find_if(Touches, std::mem_fn(&Touch::Writes));
  for (auto [Site, Made] : zip(Into.Sites, Touches))
    if (Made.Bytes == Write->Bytes &&
        Conditions.of(*Made.By->getParent()).Innermost ==
            Conditions.of(*Write->By->getParent()).Innermost &&
        Forms::countersOf(Made.Regular) == 2 &&
        Made.isConsecutiveIn(Known.Loops.getLoopFor(Into.Band[0].Header)))
      Into.Accesses[Site.Access].flags |= ACCEL_ACCESS_ELEMENTWISE;
}

bool Survey::Lister::addScratch(const Cells &Memory) {
  const std::vector<Scratch> Found =
      findScratch(Loop, Memory, Known, Linear, Conditions);
  for (const Scratch &Private : Found) {
    const Input &Variable = Loop.input(Loop.argument(Private.Base));
    for (const auto &[Block, Required] : Private.Required) {
      accel_access &Made = Into.add(Variable.Name, ACCEL_ACCESS_SCRATCH);
      Made.guard = indexOf(Conditions.of(*Block).Innermost);
      encode(Required, Made);
    }
    if (Private.IsShared)
      Into.addMoved(Variable.Name, Variable.OnHost, Private.Bytes,
                    /*Writes=*/true);
    Loop.makePrivate(*Loop.argument(Private.Base),
                     Loop.Host.getInt64(Private.Bytes));
  }
  return any_of(Found, std::mem_fn(&Scratch::IsShared));
}

void Survey::Lister::addAccesses(bool MayCollapse) {
  Function &Body = Loop.body();
  SmallVector<Use *> Shared;
  for (Instruction &I : instructions(Body)) {
    requireNoEscape(I);
    Into.IsSafeToOverrun &=
        !isAllocation(&I) && !callsRoutine(I) &&
        (!I.isIntDivRem() || isSafeToSpeculativelyExecute(&I));
    for (Use *Pointer : pointersOf(I)) {
      if (!Targets(*Pointer).MayBeShared) {
        Into.IsSafeToOverrun &=
            isa<AllocaInst>(Pointer->get()->stripInBoundsConstantOffsets());
        continue;
      }
      Shared.push_back(Pointer);
      if (isWrite(*Pointer))
        Written.insert(originOf(*Pointer));
    }
  }
  for (const llvm::Loop *Inner : Known.Loops.getLoopsInPreorder())
    Into.IsSafeToOverrun &=
        any_of(Inner->blocks(), [&](const BasicBlock *Block) {
          return Inner->isLoopLatch(Block) && Inner->getLoopLatch() &&
                 Conditions.of(*Block).Bounded >> Inner->getLoopDepth() & 1;
        });

  for (Use *Pointer : Shared)
    if (Address Sum = {Linear.constant(int64_t(0))};
        Written.contains(originOf(*Pointer)) &&
        !addIfWhollyLinear(Sum, *Pointer))
      Traced.insert(originOf(*Pointer));
  for (Use *Pointer : Shared)
    addAccess(*Pointer);
  if (!Loop.Original.Note.IsIndependent)
    requireNoRecurrence();
  for (const CallInst *Leave : placeholders(Body, Placeholder::Leave))
    for (const BasicBlock *From : predecessors(Leave->getParent()))
      Into.add("", ACCEL_ACCESS_RARE_PATH).guard =
          indexOf(Conditions.onEdge(*From, *Leave->getParent()).Innermost);

  if (MayCollapse)
    addBand();
  const llvm::Loop *Lanes =
      Into.Band.empty() ? nullptr
                        : Known.Loops.getLoopFor(Into.Band.back().Header);
  for (auto [Site, Made] : zip(Into.Sites, Touches))
    Site.IsScattered = !Made.isConsecutiveIn(Lanes) && !Made.isUniformIn(Lanes);
}

Survey::Lister::~Lister() {
  for (const Guards::Guard &Guard : Conditions.All)
    encode(Guard.Required,
           Into.Guarded.emplace_back(indexOf(Guard.Outer), Guard.Kind,
                                     Guard.Depth, encode(Guard.Value)));
}

bool Survey::addScratch(const Cells &Memory) {
  return Lister(*this).addScratch(Memory);
}

void Survey::addAccesses(bool MayCollapse) {
  Lister(*this).addAccesses(MayCollapse);
}

/// The load of `*p += e` for an integer that a GPU adds atomically, or null.
static const LoadInst *histogramLoadOf(const User &Access) {
  const auto *Store = dyn_cast<StoreInst>(&Access);
  const auto *Sum =
      Store ? dyn_cast<BinaryOperator>(Store->getValueOperand()) : nullptr;
  if (!Sum || Sum->getOpcode() != Instruction::Add || !Sum->hasOneUse() ||
      !(Sum->getType()->isIntegerTy(32) || Sum->getType()->isIntegerTy(64)) ||
      Store->getAlign() < Sum->getType()->getIntegerBitWidth() / 8)
    return nullptr;
  const auto *Old = dyn_cast<LoadInst>(Sum->getOperand(0));
  return Old && Old->hasOneUse() && Old->getParent() == Store->getParent() &&
                 Old->getPointerOperand() == Store->getPointerOperand() &&
                 none_of(make_range(Old->getIterator(), Store->getIterator()),
                         std::mem_fn(&Instruction::mayWriteToMemory))
             ? Old
             : nullptr;
}

void Survey::findHistograms() {
  for (auto [Index, Bins] : enumerate(Arrays)) {
    const auto Own = to_vector(make_filter_range(Sites, [&](const Site &Made) {
      return arrayOf(Made) == int64_t(Index);
    }));
    SmallVector<StoreInst *> Stores;
    for (const Site &Made : Own)
      if (Accesses[Made.Access].scanned >= 0 &&
          Bins.Type != ScalarType::Opaque && Bins.Base &&
          histogramLoadOf(*Made.Pointer->getUser()))
        Stores.push_back(cast<StoreInst>(Made.Pointer->getUser()));
    if (2 * Stores.size() != Own.size())
      continue;
    append_range(HistogramStores, Stores);
    for (const Site &Made : Own)
      Accesses[Made.Access].flags |= ACCEL_ACCESS_COMMUTES;
  }
}

void Survey::addMoved(StringRef Name, Value *Address, int64_t Bytes,
                      bool Writes) {
  accel_access &Made = add(Name, ACCEL_ACCESS_EXCLUSIVE | ACCEL_ACCESS_MOVED |
                                     (Writes ? ACCEL_ACCESS_WRITES : 0));
  Made.address.constant =
      operandFor(Loop.Host.CreatePtrToInt(Address, Loop.Host.getInt64Ty()));
  Made.bytes = 2 * Bytes;
}

void Survey::addCells(const Cells &Memory) {
  for (const Argument *Base : Memory.copiedVariables())
    if (const Input &Original = Loop.input(Base);
        !isUnaliased(Original.Variable) &&
        mayBeSeenLater(Original.Variable, Loop))
      if (auto Bytes = sizeOf(Original.Variable, Loop.body().getDataLayout()))
        addMoved(Original.Name, Original.OnHost, *Bytes, /*Writes=*/true);
  for (const Cell &Kept : Memory.All) {
    if (!Memory.mayBeAliased(Kept))
      continue;
    addMoved(Loop.input(Loop.argument(Kept.Base)).Name, Kept.Address,
             Kept.Bytes, Kept.IsWritten);
    // In an `independent` loop, no iteration writes what all of them read, so
    // the access needs no special test.
    if (Loop.Original.Note.IsIndependent && Kept.IsCertain && !Kept.IsWritten)
      Accesses.back().flags = 0;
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

static bool mayHaveOneType(const User &First, const User &Second) {
  return isa<MemIntrinsic>(First) || isa<MemIntrinsic>(Second) ||
         getLoadStoreType(&First) == getLoadStoreType(&Second);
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
      // The host would follow a stale value before the runtime could detect the
      // overlap.
      const accel_access &Other = Accesses[Write.Access];
      if (Made.flags & ACCEL_ACCESS_INDIRECT
              ? mayHaveOneType(*Load, *Write.Pointer->getUser()) &&
                    Early.isMisledBy(*Load)
              : Other.array == Made.array &&
                    (Other.scanned >= 0 || Made.scanned >= 0))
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
  for (const Site &Made : Sites)
    if (Made.Pointer->getUser() == Load)
      Accesses[Made.Access].flags |=
          ACCEL_ACCESS_EXCLUSIVE | ACCEL_ACCESS_MOVED;
}

Constant *Survey::describe(Descriptors &Records, int64_t Flags,
                           int64_t Parameters, int64_t FirstArray,
                           Function *Scan, Function *Trace,
                           Function *Find) const {
  auto WordsOf = [&]<typename Record>(const std::vector<Record> &All) {
    std::vector<Constant *> Words;
    for (const Record &Item : All)
      for (int64_t Word :
           std::bit_cast<std::array<int64_t, sizeof(Record) / 8>>(Item))
        Words.push_back(Records.number(Word));
    return Words;
  };
  std::vector<accel_access> Placed = Accesses;
  for (accel_access &Made : Placed)
    Made.array += Made.array < 0 ? 0 : FirstArray;
  std::vector<Constant *> Listed = WordsOf(Placed);
  static_assert(offsetof(accel_access, name) == 0);
  for (auto [Index, Name] : enumerate(Names))
    Listed[Index * sizeof(accel_access) / 8] =
        Records.string(Name.empty() ? "a variable" : Name);
  auto OrNull = [&](Function *F) { return F ? F : Records.null(); };
  return Records.table(
      {Records.number(Flags), Records.number(1 + std::ssize(Band)),
       Records.number(Parameters), Records.number(std::ssize(Values)),
       Records.number(FirstArray), Records.table(WordsOf(Limited), "limits"),
       Records.number(std::ssize(Guarded)),
       Records.table(WordsOf(Guarded), "guards"),
       Records.number(std::ssize(Accesses)), Records.table(Listed, "accesses"),
       Records.number(ScannedCount), OrNull(Scan), OrNull(Trace), OrNull(Find)},
      "survey");
}

} // namespace accel::reader
