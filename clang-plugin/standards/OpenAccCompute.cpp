// OpenACC's compute constructs, and the loops and atomics in them.

#include "standards/OpenAccCompute.h"

#include "accel/abi.h"
#include "extract/ast/AstQueries.h"
#include "extract/ast/Liveness.h"
#include "extract/ast/Uses.h"
#include "standards/Atomics.h"
#include "standards/OpenAccData.h"
#include "standards/Privatizer.h"

#include "standards/Identities.h"
#include "clang/Basic/DiagnosticFrontend.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace accel::standards {

using namespace extract;
using DirectiveKind = OpenACCDirectiveKind;

namespace {
class ComputeLowering {
public:
  ComputeLowering(OpenACCConstructStmt &Construct, const AccContext &Around)
      : Construct(Construct), Around(Around),
        Context(Around.Compiler.getASTContext()),
        Build(Context, Construct.getBeginLoc()),
        Private(Around.Function, Construct.getBeginLoc()) {}

  Stmt *lowerCompute();
  Stmt *lowerOrphan();

private:
  bool is(DirectiveKind Alone, DirectiveKind Combined) const {
    return llvm::is_contained({Alone, Combined}, Construct.getDirectiveKind());
  }
  bool isKernels() const {
    return is(DirectiveKind::Kernels, DirectiveKind::KernelsLoop);
  }
  bool isSerial() const {
    return is(DirectiveKind::Serial, DirectiveKind::SerialLoop);
  }
  std::vector<Clauses::Reduction> reductionsOf(AccClauses All) const;
  std::vector<Stmt *> applyIdentities(AccClauses All) const;
  bool reducesAtomics(Stmt *Body);
  void lower(Stmt *&Node);
  Stmt *lowerAtomic(OpenACCAtomicConstruct &Atomic);
  Stmt *lowerLoop(AccClauses All, Stmt *Statement);
  void privatizeTemporaries(Stmt *Loop, Stmt *Innermost,
                            ArrayRef<Clauses::Reduction> Reductions);
  void findExtrema(Stmt *Body);
  bool mayReachGangsMemory(Stmt *Loop) const;
  bool isIndependent(AccClauses All, Stmt *Loop,
                     ArrayRef<Clauses::Reduction> Reductions) const;
  void askForDeviceFirst(Stmt *&Node, std::vector<Stmt *> &Before);
  Variables sharedVariables() const;
  void requireExplicitClauses(Stmt *Body) const;
  void privatize(Stmt *&Body);

  OpenACCConstructStmt &Construct;
  const AccContext &Around;
  ASTContext &Context;
  AstBuilder Build;
  Privatizer Private;
  /// The clauses of the whole region.
  Clauses Own;
  /// Whether every `atomic` becomes a plain statement, and how many have.
  bool AtomicsArePlain = false;
  unsigned PlainAtomics = 0;
  /// The scalars that the others act on.
  Variables AtomicVariables;
  /// The loops around the statement at hand that may be shared out.
  unsigned Depth = 0;
  /// What the gangs reduce into, which the construct therefore copies back.
  Variables Reduced;
  /// What the construct names, and has not declared or made private.
  Variables Outside;
};
} // namespace

Stmt *&statementOf(OpenACCConstructStmt &Construct) {
  return *Construct.Stmt::child_begin();
}

static Operator operatorOf(OpenACCReductionOperator Op) {
  switch (Op) {
  case OpenACCReductionOperator::Multiplication:
    return Operator::Multiply;
  case OpenACCReductionOperator::Max:
    return Operator::Max;
  case OpenACCReductionOperator::Min:
    return Operator::Min;
  case OpenACCReductionOperator::BitwiseAnd:
    return Operator::BitAnd;
  case OpenACCReductionOperator::BitwiseOr:
    return Operator::BitOr;
  case OpenACCReductionOperator::BitwiseXOr:
    return Operator::BitXor;
  case OpenACCReductionOperator::And:
    return Operator::LogicalAnd;
  case OpenACCReductionOperator::Or:
    return Operator::LogicalOr;
  default:
    return Operator::Add;
  }
}

std::vector<Clauses::Reduction>
ComputeLowering::reductionsOf(AccClauses All) const {
  std::vector<Clauses::Reduction> Found;
  for (const OpenACCClause *Clause : All)
    if (const auto *Reduction = dyn_cast<OpenACCReductionClause>(Clause))
      for (clang::Expr *Item : Reduction->getVarList())
        Found.push_back({operatorOf(Reduction->getReductionOp()),
                         sectionOf(Item, Context)});
  return Found;
}

/// The code that Identities.h describes.
std::vector<Stmt *> ComputeLowering::applyIdentities(AccClauses All) const {
  std::vector<Stmt *> Steps;
  for (const Clauses::Reduction &Reduction : reductionsOf(All))
    if (Stmt *Step =
            combineWithIdentity(Reduction, Extremes::Infinite, Around.Function))
      Steps.push_back(Step);
  return Steps;
}

/// Whether \p Node calls a function that is neither in sight nor the library's.
static bool callsUnseenCode(Stmt *Node) {
  auto *Call = dyn_cast<CallExpr>(Node);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Call && !(Callee && (Callee->hasBody() || Callee->getBuiltinID()));
}

/// Whether all the atomics in \p Body can be plain statements, as Atomics.h
/// describes. If so, the region gets the clauses that they need.
bool ComputeLowering::reducesAtomics(Stmt *Body) {
  std::vector<Clauses::Reduction> Found;
  if (holds(Body, [&](Stmt *Node) {
        auto *Atomic = dyn_cast<OpenACCAtomicConstruct>(Node);
        if (!Atomic)
          return callsUnseenCode(Node);
        auto Reduction = asReduction(Atomic->getAssociatedStmt(), Context);
        if (Reduction && isInexact(*Reduction))
          Found.push_back(*Reduction);
        return !Reduction;
      }))
    return false;
  for (Clauses::Reduction &Reduction : Found) {
    if (!onlyAccumulates(Body, Reduction.Item, Reduction.Op, Context))
      return false;
    // The construct may say how long the array is.
    for (const OpenACCClause *Clause : Construct.clauses())
      if (isa<OpenACCCopyClause, OpenACCCopyOutClause>(Clause))
        for (clang::Expr *Named : itemsOf(*Clause))
          if (Section Item = sectionOf(Named, Context);
              isSame(Item.Base, Reduction.Item.Base, Context))
            Reduction.Item = Item;
  }
  // Only what is declared outside can be named there.
  for (const Clauses::Reduction &Reduction : Found)
    if (llvm::all_of(freeVariablesOf(Reduction.Item.Base),
                     [&](VarDecl *Named) { return Outside.contains(Named); }))
      Own.Reductions.push_back(Reduction);
  return true;
}

Stmt *ComputeLowering::lowerAtomic(OpenACCAtomicConstruct &Atomic) {
  Stmt *Code = Atomic.getAssociatedStmt();
  if (AtomicsArePlain) {
    ++PlainAtomics;
  } else {
    auto *Target = const_cast<clang::Expr *>(
        Atomic.getAssociatedStmtInfo().First.X->IgnoreParenImpCasts());
    AtomicVariables.insert(variableOf(Target));
    Code = makeAtomic(Code, Target,
                      Atomic.getAtomicKind() == OpenACCAtomicKind::Read,
                      Around.Function);
  }
  clang::Expr *If = conditionOf(Atomic.clauses(), Context);
  return If && If->HasSideEffects(Context) ? Build.block({If, Code}) : Code;
}

/// The clauses before any `device_type`, which hold on every device.
static AccClauses commonClauses(AccClauses All) {
  return All.take_until(llvm::IsaPred<OpenACCDeviceTypeClause>);
}

static unsigned collapsedCountOf(AccClauses All, const ASTContext &Context) {
  if (auto *Collapse = findClause<OpenACCCollapseClause>(commonClauses(All)))
    return Collapse->getLoopCount()
        ->EvaluateKnownConstInt(Context)
        .getZExtValue();
  auto *Tile = findClause<OpenACCTileClause>(commonClauses(All));
  return Tile ? Tile->getSizeExprs().size() : 1;
}

/// Whether \p Loop follows a pointer that its gang has made, or been handed as
/// a routine, which may lead to memory that each gang has for itself.
bool ComputeLowering::mayReachGangsMemory(Stmt *Loop) const {
  const Uses Elsewhere = Uses::in(statementOf(Construct), /*Skipped=*/Loop);
  const Variables Changed = changedBy(Loop);
  Variables Scratch;
  holds(Loop, [&](Stmt *Inner) {
    for (const Section &Item : Private.Loops.lookup(Inner).Privates)
      Scratch.insert(variableOf(Item.Base));
    return false;
  });
  return llvm::any_of(freeVariablesOf(Loop), [&](VarDecl *Variable) {
    return holdsType(Variable->getType(),
                     [](QualType Part) {
                       return Part->isPointerOrReferenceType();
                     }) &&
           !Scratch.contains(Variable) &&
           !(Changed.contains(Variable) && isTemporary(Variable, Loop)) &&
           (!Outside.contains(Variable) || Elsewhere.mayChange(Variable));
  });
}

/// The standard's word is about a loop whose gangs each have their own copies
/// of the construct's private variables, and of a reduction's. It holds for the
/// serial code only if no value passes between iterations through those.
bool ComputeLowering::isIndependent(
    AccClauses All, Stmt *Loop, ArrayRef<Clauses::Reduction> Reductions) const {
  if (isSerial() || findClause<OpenACCSeqClause>(All) ||
      findClause<OpenACCAutoClause>(All) ||
      (isKernels() &&
       !findClause<OpenACCIndependentClause>(commonClauses(All))))
    return false;
  Variables Changed = changedBy(Loop);
  for (const auto &[Op, Item] : Reductions) {
    if (!onlyAccumulates(Loop, Item, Op, Context))
      return false;
    Changed.set_subtract(freeVariablesOf(Item.Base));
  }
  for (const OpenACCClause *Clause : Construct.clauses())
    if (isa<OpenACCFirstPrivateClause>(Clause) ||
        (isa<OpenACCPrivateClause>(Clause) &&
         isa<OpenACCComputeConstruct>(Construct)))
      for (clang::Expr *Named : itemsOf(*Clause))
        if (Section Item = sectionOf(Named, Context); !wholeVariableOf(Item))
          if (holds(Loop, [&](Stmt *Node) {
                return isa<clang::Expr>(Node) &&
                       isSame(cast<clang::Expr>(Node), Item.Base, Context);
              }))
            return false;
  // The lanes of a gang share its arrays, but the gangs do not.
  const bool MayBeGang = findClause<OpenACCGangClause>(All) ||
                         (Depth == 0 && !findClause<OpenACCWorkerClause>(All) &&
                          !findClause<OpenACCVectorClause>(All));
  if (MayBeGang && !isKernels() && mayReachGangsMemory(Loop))
    return false;
  return llvm::all_of(Changed, [&](VarDecl *Variable) {
    if (Variable->getType().getNonReferenceType()->isScalarType())
      return AtomicVariables.contains(Variable) || isTemporary(Variable, Loop);
    return !MayBeGang || Outside.contains(Variable);
  });
}

/// Each iteration of an outermost loop may be a gang of its own, with its own
/// copy of a scalar. That settles one which is set only under some condition.
void ComputeLowering::privatizeTemporaries(
    Stmt *Loop, Stmt *Innermost, ArrayRef<Clauses::Reduction> Reductions) {
  Variables Shared = sharedVariables();
  for (const Clauses::Reduction &Reduction : Reductions)
    Shared.insert(wholeVariableOf(Reduction.Item));
  const Uses Used = Uses::in(Loop);
  for (VarDecl *Variable : changedBy(bodyOf(Innermost))) {
    auto Overwrites = [&](const Change &Made) {
      const Operation Assignment = Operation::of(Made.Whole);
      return Assignment.Binary == BO_Assign &&
             !mentionOf(Variable, Assignment.Right);
    };
    if (Variable->isLocalVarDeclOrParm() && Variable->hasLocalStorage() &&
        Variable->getType()->isScalarType() && !Shared.contains(Variable) &&
        !AtomicVariables.contains(Variable) && !isTemporary(Variable, Loop) &&
        llvm::all_of(Used.Changed.lookup(Variable), Overwrites) &&
        !isLiveAfter(Variable, Loop, statementOf(Construct)))
      Private.addTemporary(Innermost, Variable);
  }
}

/// In `kernels`, the compiler is to find what it can. The order of `fmin` and
/// `fmax` shows only in the sign of a zero, which C leaves open.
void ComputeLowering::findExtrema(Stmt *Body) {
  holds(Body, [&](Stmt *Node) {
    auto *Assignment = dyn_cast<BinaryOperator>(Node);
    std::optional<Clauses::Reduction> Found =
        Assignment ? asReduction(Assignment, Context) : std::nullopt;
    if (Found && Outside.contains(wholeVariableOf(Found->Item)) &&
        Found->Item.Base->getType()->isRealFloatingType() &&
        llvm::is_contained({Operator::MinNumber, Operator::MaxNumber},
                           Found->Op))
      Own.Reductions.push_back(
          {Found->Op == Operator::MinNumber ? Operator::Min : Operator::Max,
           Found->Item});
    return false;
  });
}

Stmt *ComputeLowering::lowerLoop(AccClauses All, Stmt *Statement) {
  const unsigned AtomicsBefore = PlainAtomics;
  {
    llvm::SaveAndRestore Enter(Depth,
                               Depth + !findClause<OpenACCSeqClause>(All));
    lower(Statement);
  }
  const auto Nest = collapsedWith(Statement, collapsedCountOf(All, Context));
  if (Nest.empty())
    return Statement;
  Variables Counters;
  for (Stmt *Loop : Nest)
    if (VarDecl *Counter = outerCounterOf(Loop))
      Counters.insert(Counter);

  Stmt *Innermost = innermostOf(Nest);
  const bool IsSequential = isSerial() || findClause<OpenACCSeqClause>(All);
  for (const OpenACCClause *Clause : All)
    if (isa<OpenACCPrivateClause>(Clause))
      for (clang::Expr *Named : itemsOf(*Clause)) {
        const Section Item = sectionOf(Named, Context);
        if (Counters.contains(wholeVariableOf(Item)))
          continue;
        if (IsSequential)
          Private.addCopy(Statement, Item, /*KeepsValue=*/false);
        else
          Private.addScratch(Statement, Innermost, Item);
      }

  std::vector<Clauses::Reduction> Reductions = reductionsOf(All);
  if (Depth == 0 && !IsSequential && !isKernels() &&
      !isa<OpenACCLoopConstruct>(Construct) &&
      !findClause<OpenACCAutoClause>(All))
    privatizeTemporaries(Nest.front(), Innermost, Reductions);
  if (Depth == 0 || findClause<OpenACCGangClause>(All))
    for (const Clauses::Reduction &Reduction : Reductions)
      Reduced.insert(wholeVariableOf(Reduction.Item));
  for (Stmt *Loop : Nest) {
    auto Active = Reductions;
    llvm::append_range(Active, Own.Reductions);
    Private.Loops[Loop].Independent =
        PlainAtomics == AtomicsBefore && isIndependent(All, Loop, Active);
  }
  // One that does something else than accumulate is left to run in order.
  llvm::erase_if(Reductions, [&](const Clauses::Reduction &Reduction) {
    return !onlyAccumulates(Nest.front(), Reduction.Item, Reduction.Op,
                            Context);
  });
  Private.Loops[Nest.front()].Reductions = std::move(Reductions);
  for (VarDecl *Counter : Counters)
    Private.addCopy(Statement, Counter, /*KeepsValue=*/false);
  return Statement;
}

/// Removes the directives under \p Node.
void ComputeLowering::lower(Stmt *&Node) {
  if (!Node || isa<LambdaExpr>(Node))
    return;
  if (auto *Atomic = dyn_cast<OpenACCAtomicConstruct>(Node))
    Node = lowerAtomic(*Atomic);
  else if (auto *Loop = dyn_cast<OpenACCLoopConstruct>(Node)) {
    std::vector<Stmt *> Steps = applyIdentities(Loop->clauses());
    Steps.push_back(lowerLoop(Loop->clauses(), Loop->getLoop()));
    Node = Steps.size() == 1 ? Steps.front() : Build.block(Steps);
  } else if (isa<OpenACCCacheConstruct>(Node))
    Node = new (Context) NullStmt(Node->getBeginLoc());
  else if (isOpenAcc(Node))
    throw Untranslatable{Node->getBeginLoc(),
                         "only 'loop', 'atomic' and 'cache' are supported "
                         "inside a loop or a compute construct"};
  else
    for (Stmt *&Child : Node->children())
      lower(Child);
}

/// Replaces each `acc_on_device(type)` with a bit of what the host has been
/// told, since a kernel cannot call the runtime.
void ComputeLowering::askForDeviceFirst(Stmt *&Node,
                                        std::vector<Stmt *> &Before) {
  if (!Node || isa<LambdaExpr>(Node))
    return;
  for (Stmt *&Child : Node->children())
    askForDeviceFirst(Child, Before);
  const FunctionDecl *Callee = calleeOf(Node);
  if (!Callee || !Callee->getIdentifier() ||
      Callee->getName() != "acc_on_device" || Callee->getNumParams() != 1)
    return;
  VarDecl *Types = Build.variable(
      &Around.Function, "__accel_device_types", Context.IntTy,
      Build.callExternal("accel_openacc_device_types", Context.IntTy, {}));
  Before.push_back(Build.declare(Types));
  Node = Build.binary(BO_And,
                      Build.binary(BO_Shr, Build.reference(Types),
                                   cast<CallExpr>(Node)->getArg(0)),
                      Build.integer(1));
}

/// The variables that a visible clause names, other than to make them private.
Variables ComputeLowering::sharedVariables() const {
  Variables Shared = Around.Mapped;
  for (const OpenACCClause *Clause : Construct.clauses())
    if (!isa<OpenACCPrivateClause, OpenACCFirstPrivateClause,
             OpenACCDevicePtrClause>(Clause))
      for (clang::Expr *Named : itemsOf(*Clause))
        Shared.insert(variableOf(Named->IgnoreParenImpCasts()));
  Shared.set_union(Reduced);
  return Shared;
}

/// Checks `default(none)`, once the loops' private variables are renamed.
void ComputeLowering::requireExplicitClauses(Stmt *Body) const {
  Variables Listed = Around.Mapped;
  for (const OpenACCClause *Clause : Construct.clauses())
    for (clang::Expr *Named : itemsOf(*Clause))
      Listed.set_union(freeVariablesOf(sectionOf(Named, Context).Base));
  Listed.set_union(Reduced);
  for (VarDecl *Variable : freeVariablesOf(Body))
    if (Outside.contains(Variable) && !Listed.contains(Variable) &&
        !Around.Sectioned.contains(Variable) &&
        !Around.Result.Declared.contains(Variable))
      throw Untranslatable{Construct.getBeginLoc(),
                           "'" + nameOf(Variable) +
                               "' is in no data clause, which 'default(none)' "
                               "requires"};
}

/// Some compilers take such updates for a reduction, so programs leave it out.
static void warnIfUpdatesAreLost(VarDecl *Variable, Stmt *Body) {
  ASTContext &Context = Variable->getASTContext();
  clang::Expr *Name = mentionOf(Variable, Body);
  if (llvm::any_of(std::array{Operator::Add, Operator::Multiply, Operator::Min,
                              Operator::Max},
                   [&](Operator Op) {
                     return onlyAccumulates(Body, {Name}, Op, Context);
                   }))
    Context.getDiagnostics().Report(Name->getBeginLoc(),
                                    diag::warn_fe_backend_optimization_failure)
        << AddFlagValue("accel")
        << "'" + nameOf(Variable) +
               "' is firstprivate, so these updates are lost; add a "
               "'reduction' or a 'copy' clause";
}

/// Carries out the construct's own `private` and `firstprivate`, and the rule
/// that scalars are `firstprivate` unless a clause says otherwise.
void ComputeLowering::privatize(Stmt *&Body) {
  const Variables Changed = changedBy(Body);
  for (const OpenACCClause *Clause : Construct.clauses()) {
    const bool IsFirst = isa<OpenACCFirstPrivateClause>(Clause);
    if (IsFirst || (isa<OpenACCPrivateClause>(Clause) &&
                    isa<OpenACCComputeConstruct>(Construct)))
      for (clang::Expr *Named : itemsOf(*Clause))
        if (Section Item = sectionOf(Named, Context);
            !wholeVariableOf(Item) || Changed.contains(wholeVariableOf(Item)))
          Private.addCopy(Body, Item, IsFirst);
  }
  if (isKernels())
    return;
  const Variables Shared = sharedVariables();
  for (VarDecl *Variable : changedBy(Body))
    if (Variable->getType().getNonReferenceType()->isScalarType() &&
        Outside.contains(Variable) && !Shared.contains(Variable) &&
        !Around.Result.Declared.contains(Variable)) {
      warnIfUpdatesAreLost(Variable, Body);
      Private.addCopy(Body, Variable, /*KeepsValue=*/true);
    }
}

Stmt *ComputeLowering::lowerCompute() {
  AccClauses All = Construct.clauses();
  Stmt *Body = statementOf(Construct);
  Outside = freeVariablesOf(Body);
  for (const OpenACCClause *Clause : All)
    if (isa<OpenACCPrivateClause, OpenACCFirstPrivateClause>(Clause))
      for (clang::Expr *Named : itemsOf(*Clause))
        Outside.remove(variableOf(sectionOf(Named, Context).Base));

  const bool IsCombined = isa<OpenACCCombinedConstruct>(Construct);
  if (!IsCombined)
    Own.Reductions = reductionsOf(All);
  if (isKernels())
    findExtrema(Body);
  AtomicsArePlain = reducesAtomics(Body);
  std::vector<Stmt *> Identities = applyIdentities(All);
  if (IsCombined)
    Body = lowerLoop(All, Body);
  else
    lower(Body);
  if (auto *Default = findClause<OpenACCDefaultClause>(All);
      Default &&
      Default->getDefaultClauseKind() == OpenACCDefaultClauseKind::None)
    requireExplicitClauses(Body);
  privatize(Body);
  // Renaming has left some of these behind, and others do not accumulate.
  const Variables Named = freeVariablesOf(Body);
  llvm::erase_if(Own.Reductions, [&](const Clauses::Reduction &Reduction) {
    return !llvm::set_is_subset(freeVariablesOf(Reduction.Item.Base), Named) ||
           !onlyAccumulates(Body, Reduction.Item, Reduction.Op, Context);
  });

  std::vector<Stmt *> Code = evaluateHints(All, Context);
  // A template's nodes may be shared. Its calls stay, and so run on the host.
  if (!Around.Function.isTemplateInstantiation())
    askForDeviceFirst(Body, Code);
  DataDirective Data = dataDirectiveOf(Construct.getDirectiveKind(), All,
                                       Construct.getBeginLoc(), Context);
  Own.If = Data.If;
  if (auto *Self = findClause<OpenACCSelfClause>(All))
    Own.If = bothOf(
        Own.If,
        Self->hasConditionExpr()
            ? truthOf(Build.binary(BO_EQ,
                                   truthOf(Self->getConditionExpr(), Context),
                                   Build.integer(0)),
                      Context)
            : Build.integer(0, Context.IntTy),
        Context);
  if (Own.If) {
    VarDecl *If =
        Build.variable(&Around.Function, "__accel_if", Context.IntTy, Own.If);
    Code.push_back(Build.declare(If));
    Data.If = Own.If = Build.rvalue(Build.reference(If));
  }
  llvm::append_range(Code, Identities);
  llvm::append_range(
      Code, lowerDataScope(Around.Compiler, Around.Function, Data, {}));
  llvm::append_range(Code, Private.prologueOf(Body));

  for (CompoundStmt *Block;
       (Block = dyn_cast<CompoundStmt>(Body)) && Block->size() == 1 &&
       !Block->hasStoredFPFeatures() && !isa<DeclStmt>(Block->body_front());)
    Body = Block->body_front();
  RegionDirective Region = {Construct.getBeginLoc(), std::move(Own),
                            isLoop(Body) ? Body : Build.block({Body}),
                            std::move(Private.Loops)};
  Region.MayBeInData = PlainAtomics != 0;
  if (isSerial() || !holds(Body, isLoop))
    Region.Flags = ACCEL_REGION_IS_OPTIONAL;
  Code.push_back(Around.Result.addRegion(Context, std::move(Region)));
  return Build.block(Code);
}

Stmt *ComputeLowering::lowerOrphan() {
  Stmt *Body = &Construct;
  // What a routine declares belongs to the gang that has called it.
  for (VarDecl *Variable : freeVariablesOf(Body))
    if (!Variable->hasLocalStorage())
      Outside.insert(Variable);
  lower(Body);
  Around.Result.RoutineLoops.insert_range(Private.Loops);
  std::vector<Stmt *> Code = Private.prologueOf(Body);
  Code.push_back(Body);
  return Build.block(Code);
}

Stmt *lowerCompute(OpenACCConstructStmt &Construct, const AccContext &Around) {
  return ComputeLowering(Construct, Around).lowerCompute();
}

Stmt *lowerOrphan(OpenACCConstructStmt &Construct, const AccContext &Around) {
  return ComputeLowering(Construct, Around).lowerOrphan();
}

} // namespace accel::standards
