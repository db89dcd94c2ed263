// OpenMP's parallel loops, as regions that OpenMP's own version stands behind.

#include "standards/OpenMpLoops.h"

#include "Marker.h"
#include "accel/abi.h"
#include "directives/Clauses.h"
#include "extract/ast/AstQueries.h"
#include "extract/ast/Liveness.h"
#include "extract/ast/Uses.h"
#include "extract/outline/Functions.h"
#include "standards/Atomics.h"
#include "standards/Identities.h"
#include "standards/OpenMpClauses.h"
#include "standards/Privatizer.h"
#include "standards/SerialCopy.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;
using namespace llvm::omp;

namespace accel::standards {

using namespace extract;

namespace {
class LoopTaker {
public:
  LoopTaker(OMPExecutableDirective &Directive, const OmpContext &Around)
      : Directive(Directive), Around(Around),
        Context(Around.Compiler.getASTContext()),
        Build(Context, Directive.getBeginLoc()), Outer(Directive),
        Private(Around.Function, Directive.getBeginLoc()),
        Copier(Around.Function, &contextOf(Directive),
               [this](OMPExecutableDirective &Inner) {
                 return copyDirective(Inner);
               }) {}

  Stmt *take();

private:
  static const DeclContext &contextOf(OMPExecutableDirective &Directive) {
    return *cast<CapturedStmt>(Directive.getAssociatedStmt())
                ->getCapturedDecl()
                ->getParent();
  }
  [[noreturn]] void refuse(const Twine &Why) const {
    throw Untranslatable{Directive.getBeginLoc(), Why.str()};
  }
  bool joinsTeam() const { return Outer.JoinsTeam; }
  bool isLiveAfterLoop(const VarDecl *Variable) const;
  bool belongsToThread(VarDecl *Variable) const;
  Stmt *copyDirective(OMPExecutableDirective &Inner);
  Stmt *copyAtomic(OMPAtomicDirective &Atomic);
  Stmt *copyLoop(const CombinedDirective &Combined);
  Stmt *applyIdentities(const CombinedDirective &Combined);
  Section copyItem(clang::Expr *Item) {
    return sectionOf(Copier.copy(Item), Context);
  }
  void privatizeCounters(const CombinedDirective &Combined, Stmt *&Loop,
                         ArrayRef<Stmt *> Nest);
  void privatizeFirst(const CombinedDirective &Combined, Stmt *&Loop);
  void checkWaiting() const;
  std::vector<clang::Expr *> leaveThreadsState(Stmt *&Loop);
  Stmt *wrap(Stmt *Loop, ArrayRef<clang::Expr *> Compared);

  OMPExecutableDirective &Directive;
  const OmpContext &Around;
  ASTContext &Context;
  AstBuilder Build;
  const CombinedDirective Outer;
  Privatizer Private;
  SerialCopier Copier;
  /// The atomics that have become plain statements, and the clauses for them.
  unsigned PlainAtomics = 0;
  std::vector<Clauses::Reduction> ForAtomics;
};
} // namespace

/// As a thread sees it, whose own copy of a team's variable ends with the team.
bool LoopTaker::isLiveAfterLoop(const VarDecl *Variable) const {
  Stmt *Scope =
      Around.Team ? Around.Team->getRawStmt() : Around.Function.getBody();
  if (!Variable->hasLocalStorage() ||
      (Around.Team && !belongsToThread(const_cast<VarDecl *>(Variable))) ||
      Variable->getType()->isReferenceType() ||
      Uses::in(Scope).Addressed.contains(Variable))
    return true;
  return isLiveAfter(Variable, &Directive, Scope);
}

/// Whether each thread of the team around the loop has its own \p Variable.
bool LoopTaker::belongsToThread(VarDecl *Variable) const {
  if (Around.Private.contains(Variable))
    return true;
  const DeclContext *Scope = &Around.Function;
  if (Around.Team)
    Scope = Around.Team->getInnermostCapturedStmt()->getCapturedDecl();
  // A function without a team of its own is called by each thread.
  return Variable->hasLocalStorage() &&
         Scope->Encloses(Variable->getDeclContext());
}

Stmt *LoopTaker::copyAtomic(OMPAtomicDirective &Atomic) {
  Stmt *Code = Copier.copy(Atomic.getAssociatedStmt());
  std::optional<Clauses::Reduction> Reduction = asReduction(Code, Context);
  if (!Reduction ||
      !llvm::all_of(
          Atomic.clauses(),
          llvm::IsaPred<OMPUpdateClause, OMPHintClause, OMPRelaxedClause>))
    refuse("it has an 'atomic' that is more than an update");
  // Only on a device, or in a local variable, is it none of another thread's
  // business.
  const VarDecl *Variable = variableOf(Reduction->Item.Base);
  if (!Outer.has(OMPD_target) &&
      !(Variable && Variable->hasLocalStorage() &&
        !Variable->getType()->isPointerOrReferenceType()))
    refuse("other threads may update '" + Reduction->Item.Spelling +
           "' atomically too");
  ++PlainAtomics;
  if (isInexact(*Reduction))
    ForAtomics.push_back(*Reduction);
  return Code;
}

Stmt *LoopTaker::copyDirective(OMPExecutableDirective &Inner) {
  if (auto *Atomic = dyn_cast<OMPAtomicDirective>(&Inner))
    return copyAtomic(*Atomic);
  const CombinedDirective Combined(Inner);
  if (!Combined.Loop || Combined.has(OMPD_target))
    refuse("it holds '#pragma omp " +
           getOpenMPDirectiveName(Inner.getDirectiveKind(),
                                  Context.getLangOpts().OpenMP) +
           "'");
  Stmt *Loop = copyLoop(Combined);
  Stmt *Before = applyIdentities(Combined);
  return Before ? Build.block({Before, Loop}) : Loop;
}

/// The code that Identities.h describes, or null. In Clang's own code only
/// `teams` combines anything if the loop has no iteration.
Stmt *LoopTaker::applyIdentities(const CombinedDirective &Combined) {
  std::vector<Stmt *> Steps;
  for (const auto &[Op, Named] : Combined.reductions())
    if (Stmt *Step = combineWithIdentity({Op, copyItem(Named)},
                                         Extremes::Finite, Around.Function))
      Steps.push_back(Step);
  if (Steps.empty())
    return nullptr;
  Stmt *Code = Build.block(Steps);
  if (Combined.has(OMPD_teams))
    return Code;
  const auto Nest = collapsedWith(Copier.copy(Combined.Loop->getRawStmt()),
                                  Combined.Loop->getLoopsNumber());
  Privatizer Counters(Around.Function, Directive.getBeginLoc());
  for (Stmt *Counted : llvm::reverse(Nest)) {
    auto *For = cast<ForStmt>(Counted);
    Code = Build.block({For->getInit(), Build.ifElse(For->getCond(), Code)});
    if (VarDecl *Counter = outerCounterOf(For))
      Counters.addCopy(Code, Counter, /*KeepsValue=*/false);
  }
  Steps = Counters.prologueOf(Code);
  Steps.push_back(Code);
  return Build.block(Steps);
}

/// A counter that is declared outside keeps its old value, unless it is
/// `lastprivate`. After `simd` and `loop`, that depends on the construct.
void LoopTaker::privatizeCounters(const CombinedDirective &Combined,
                                  Stmt *&Loop, ArrayRef<Stmt *> Nest) {
  const bool MayBeLast = Combined.has(OMPD_simd) || Combined.has(OMPD_loop);
  for (Stmt *Counted : Nest) {
    VarDecl *Counter = outerCounterOf(Counted);
    if (!Counter || Combined.lists<OMPLastprivateClause>(Counter))
      continue;
    if (!MayBeLast || Combined.lists<OMPPrivateClause>(Counter) ||
        Combined.isCopiedToTarget(Counter))
      Private.addCopy(Loop, Counter, /*KeepsValue=*/false);
    else if (&Combined == &Outer && isLiveAfterLoop(Counter) &&
             !Combined.has(OMPD_target))
      refuse("its counter '" + nameOf(Counter) + "' is used after it");
    else if (&Combined == &Outer && !Combined.maps(Counter))
      Private.addCopy(Loop, Counter, /*KeepsValue=*/false);
  }
}

/// A `firstprivate` variable that the loop does not change needs no copy.
void LoopTaker::privatizeFirst(const CombinedDirective &Combined, Stmt *&Loop) {
  for (clang::Expr *Item : Combined.itemsOf<OMPFirstprivateClause>()) {
    VarDecl *Variable = variableOf(Copier.copy(Item));
    if (!Variable || !Item->getType().isTriviallyCopyableType(Context))
      refuse("each thread constructs its own '" + spelled(Item, Context) + "'");
    if (!changedBy(Loop).contains(Variable) ||
        Combined.isCopiedToTarget(Variable))
      continue;
    if (!isTemporary(Variable, Loop))
      refuse("each thread keeps its own '" + nameOf(Variable) +
             "' from one iteration to the next");
    if (!Combined.lists<OMPLastprivateClause>(Variable))
      Private.addCopy(Loop, Variable, /*KeepsValue=*/true);
  }
}

/// OpenMP counts the iterations first, so to it `for (unsigned i = 9; i > 0;
/// i -= 2)` has five. The serial code would go on. Counting up, only a narrow
/// counter gets that far.
static bool mayWrapPastBound(ForStmt &Loop, const ASTContext &Context) {
  const Operation Test = Operation::of(bare(Loop.getCond()));
  const bool IsStrict = Test.Binary != BO_LE && Test.Binary != BO_GE;
  for (const auto &[Counter, Changes] : Uses::in(Loop.getInc()).Changed) {
    const std::optional<Step> &By = Changes.front().By;
    const QualType Type = Counter->getType();
    if (!Type->isIntegerType())
      continue;
    std::optional<llvm::APSInt> Amount;
    if (By && By->Amount)
      Amount = By->Amount->getIntegerConstantExpr(Context);
    const bool IsUnit = By && (!By->Amount || (Amount && *Amount == 1));
    const bool CountsDown = By && (By->Subtracts || (Amount && *Amount < 0));
    if (!(IsUnit && IsStrict) &&
        (Context.getIntWidth(Type) < Context.getIntWidth(Context.IntTy) ||
         (CountsDown && Type->isUnsignedIntegerType())))
      return true;
  }
  return false;
}

Stmt *LoopTaker::copyLoop(const CombinedDirective &Combined) {
  Combined.checkClauses(Context, /*IsOutermost=*/&Combined == &Outer);
  const unsigned AtomicsBefore = PlainAtomics;
  Stmt *Loop = Copier.copy(Combined.Loop->getRawStmt());
  const auto Nest = collapsedWith(Loop, Combined.Loop->getLoopsNumber());
  if (Nest.size() != Combined.Loop->getLoopsNumber() ||
      !llvm::all_of(Nest, llvm::IsaPred<ForStmt>))
    refuse("it is not a plain 'for' loop");
  for (Stmt *Counted : Nest)
    if (mayWrapPastBound(*cast<ForStmt>(Counted), Context))
      refuse("its counter may wrap around after the last iteration");
  Loop = &Combined == &Outer ? Nest.front() : Loop;

  const bool KeepsOrder = Combined.keepsSomeOrder(Context);
  Stmt *Innermost = innermostOf(Nest);
  for (clang::Expr *Named : Combined.itemsOf<OMPPrivateClause>()) {
    const Section Item = copyItem(Named);
    if (llvm::is_contained(llvm::map_range(Nest, outerCounterOf),
                           wholeVariableOf(Item)))
      continue;
    if (Item.Base->getType()->isVariablyModifiedType())
      refuse("'" + Item.Spelling + "' is private, and of variable length");
    const Section Whole = {Item.Base, {}, Item.Spelling, Item.Where};
    if (KeepsOrder)
      Private.addCopy(Loop, Whole, /*KeepsValue=*/false);
    else
      Private.addScratch(Loop, Innermost, Whole);
  }
  privatizeFirst(Combined, Loop);

  Clauses &Given = Private.Loops[Nest.front()];
  for (const auto &[Op, Named] : Combined.reductions()) {
    const Section Item = copyItem(Named);
    if (!onlyAccumulates(Loop, Item, Op, Context))
      refuse("it does more with '" + Item.Spelling + "' than accumulate");
    Given.Reductions.push_back({Op, Item});
  }
  for (clang::Expr *Named : Combined.itemsOf<OMPLastprivateClause>())
    if (!Named->getType()->isScalarType())
      refuse("each thread constructs its own '" + spelled(Named, Context) +
             "'");
  const bool HasLastValues = llvm::any_of(
      Combined.itemsOf<OMPLastprivateClause>(), [&](clang::Expr *Named) {
        return !llvm::is_contained(llvm::map_range(Nest, outerCounterOf),
                                   variableOf(Copier.copy(Named)));
      });
  for (Stmt *Shared : Nest)
    Private.Loops[Shared].Independent = Combined.sharesWork() && !KeepsOrder &&
                                        !HasLastValues &&
                                        PlainAtomics == AtomicsBefore;
  privatizeCounters(Combined, Loop, Nest);
  return Loop;
}

/// The team meets before the loop. Without a barrier after it, the program may
/// have threads wait for each other by hand, which could then never end.
void LoopTaker::checkWaiting() const {
  if (!Directive.hasClausesOfKind<OMPNowaitClause>())
    return;
  auto *Block =
      Around.Team ? dyn_cast<CompoundStmt>(Around.Team->getRawStmt()) : nullptr;
  if (!Block || Block->body_back() != &Directive)
    refuse("its threads do not wait for each other");
}

static bool isWord(QualType Type, const ASTContext &Context) {
  return (Type->isIntegralOrEnumerationType() || Type->isRealFloatingType() ||
          Type->isPointerType()) &&
         !Type.isVolatileQualified() && Context.getTypeSize(Type) <= 64;
}

/// Has \p Loop leave no value in a variable of a thread. Returns what must be
/// equal in all threads for any one of them to stand for the others.
std::vector<clang::Expr *> LoopTaker::leaveThreadsState(Stmt *&Loop) {
  std::vector<clang::Expr *> Compared;
  const Variables Changed = changedBy(Loop);
  const Variables Original = freeVariablesOf(Directive.getRawStmt());
  for (VarDecl *Variable : freeVariablesOf(Loop)) {
    clang::Expr *Name = mentionOf(Variable, Loop);
    const bool IsAlias = Variable->getType()->isReferenceType() ||
                         (!Around.Team && Variable->hasLocalStorage() &&
                          !belongsToThread(Variable));
    if (!Original.contains(Variable))
      continue;
    for (QualType Part = Name->getType();
         !Part.isNull() && Part->isVariablyModifiedType();
         Part = elementOf(Context, Part))
      if (Part->isVariableArrayType())
        Compared.push_back(Build.sizeOf(Part));
    if (IsAlias && !Around.Private.contains(Variable))
      Compared.push_back(Build.addressOf(Name));
    else if (!belongsToThread(Variable))
      continue;
    else if (!Changed.contains(Variable) && isWord(Name->getType(), Context))
      Compared.push_back(Build.rvalue(Name));
    else if (isTemporary(Variable, Loop) && !isLiveAfterLoop(Variable))
      Private.addCopy(Loop, Variable, /*KeepsValue=*/false);
    else
      refuse("each thread has its own '" + nameOf(Variable) + "'");
  }
  holds(Loop, [&](Stmt *Node) {
    if (isa<CXXThisExpr>(Node))
      Compared.push_back(cast<clang::Expr>(Node));
    return isa<CXXThisExpr>(Node);
  });
  return Compared;
}

/// Builds what the header shows.
Stmt *LoopTaker::wrap(Stmt *Loop, ArrayRef<clang::Expr *> Compared) {
  FunctionDecl &Parent = Around.Function;
  QualType Int = Context.IntTy, Address = Context.VoidPtrTy;
  RegionDirective Region = {Directive.getBeginLoc()};
  Region.Body = Loop;
  Region.Own.Reductions = ForAtomics;
  VarDecl *IsReady = nullptr;
  if (Directive.hasClausesOfKind<OMPDependClause>()) {
    IsReady = Build.variable(
        &Parent, "__accel_ready", Int,
        Build.callExternal("accel_openmp_await_dependences", Int, {}));
    Region.Own.If = Build.rvalue(Build.reference(IsReady));
  }
  for (clang::Expr *Condition : Outer.conditions())
    Region.Own.If = bothOf(Region.Own.If,
                           truthOf(Copier.copy(Condition), Context), Context);
  Region.MayBeInData = PlainAtomics != 0 && Outer.has(OMPD_target);
  Region.Flags = ACCEL_REGION_IS_OPTIONAL |
                 (Outer.has(OMPD_target) ? 0 : ACCEL_REGION_IS_HOST_LOOP);
  VarDecl *State = Region.State = declareState(Build, Parent);
  VarDecl *Declined = Region.Declined =
      Build.variable(&Parent, "__accel_declined", Int, Build.integer(1));
  std::vector<Stmt *> Entered = Private.prologueOf(Loop);
  Entered.insert(Entered.begin(), applyIdentities(Outer));
  Region.Loops = std::move(Private.Loops);
  Entered.push_back(Build.assign(Build.reference(Declined), Build.integer(0)));
  Entered.push_back(Around.Result.addRegion(Context, std::move(Region)));

  QualType Words =
      Build.arrayOf(Build.int64Type(), std::max<size_t>(Compared.size(), 1));
  VarDecl *Values = Build.variable(
      &Parent, "__accel_compared", Words,
      Build.list(Words, llvm::map_to_vector(Compared, [&](clang::Expr *Value) {
                   return Build.bitsOf(Value);
                 })));
  const accel_openmp_kind Kind = joinsTeam()              ? ACCEL_OPENMP_JOINS
                                 : Outer.has(OMPD_target) ? ACCEL_OPENMP_TARGET
                                                          : ACCEL_OPENMP_FORKS;
  Stmt *Attempt = Build.block(
      {Build.declare(Values),
       Build.ifElse(
           Build.callExternal("accel_openmp_begin", Int,
                              {Build.integer(Kind), Build.reference(Values),
                               Build.integer(std::ssize(Compared))}),
           Build.block(Entered)),
       Build.assign(Build.reference(Declined),
                    Build.callExternal("accel_openmp_end", Int,
                                       {Build.reference(Declined)}))});
  // Without kernels too, a `target` is a region, which has data fetched for it.
  if (Kind != ACCEL_OPENMP_TARGET)
    Attempt = Build.ifElse(
        Build.callExternal(
            marker::HasKernelsFunction, Int,
            {Build.convert(Build.addressOf(Build.reference(State)), Address)}),
        Attempt);
  CompoundStmt *Fallback =
      Build.block({Kind == ACCEL_OPENMP_TARGET || Around.Team
                       ? Build.nothing()
                       : callRuntime(Build, "accel_openmp_fetch"),
                   Build.nothing(),
                   Kind == ACCEL_OPENMP_TARGET
                       ? callRuntime(Build, "accel_openmp_await_for_device")
                       : nullptr});
  Around.Result.Fallbacks.emplace_back(Fallback->body_begin() + 1, &Directive);
  return Build.block({IsReady ? Build.declare(IsReady) : nullptr,
                      Build.declare(State), Build.declare(Declined), Attempt,
                      Build.ifElse(Build.reference(Declined), Fallback)});
}

Stmt *LoopTaker::take() {
  if (Around.Team && !joinsTeam() && !Outer.has(OMPD_target))
    refuse("it is inside another parallel construct");
  if (Outer.has(OMPD_loop) && joinsTeam() && !Around.Team)
    refuse("it is in no team that can be seen");
  if (holds(&Directive, [&](Stmt *Node) {
        return Marker::from(Node) || Around.Result.Regions.contains(Node);
      }))
    refuse("it holds a region");
  Stmt *Loop = copyLoop(Outer);
  for (VarDecl *Variable : freeVariablesOf(Loop))
    if (!Variable->hasLocalStorage() && Around.Private.contains(Variable))
      refuse("each thread has its own '" + nameOf(Variable) + "'");
  for (const Clauses::Reduction &Reduction : ForAtomics)
    if (!onlyAccumulates(Loop, Reduction.Item, Reduction.Op, Context) ||
        !llvm::set_is_subset(freeVariablesOf(Reduction.Item.Base),
                             freeVariablesOf(Loop)))
      refuse("it does more with '" + Reduction.Item.Spelling +
             "' than accumulate");
  for (VarDecl *Variable : changedBy(Loop))
    if (Outer.isCopiedToTarget(Variable)) {
      if (!isTemporary(Variable, Loop))
        refuse("the device has its own '" + nameOf(Variable) + "'");
      Private.addCopy(Loop, Variable, /*KeepsValue=*/true);
    }
  if (!joinsTeam())
    return wrap(Loop, {});
  checkWaiting();
  const std::vector<clang::Expr *> Compared = leaveThreadsState(Loop);
  return wrap(Loop, Compared);
}

bool startsLoop(OMPExecutableDirective &Directive) {
  const CombinedDirective Combined(Directive);
  return Combined.Loop && !Combined.JoinsLeague &&
         (Combined.sharesWork() || Combined.has(OMPD_target));
}

Stmt *takeLoop(OMPExecutableDirective &Directive, const OmpContext &Around) {
  return LoopTaker(Directive, Around).take();
}

} // namespace accel::standards
