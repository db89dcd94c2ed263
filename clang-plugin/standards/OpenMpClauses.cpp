// Reads OpenMP's directives, however they are divided over `#pragma` lines.

#include "standards/OpenMpClauses.h"

#include "standards/Adapter.h"

#include "clang/AST/DeclOpenMP.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace clang;
using namespace llvm::omp;

namespace accel::standards {

using extract::variableOf;

/// The directive that is all of \p Outer's body, or null.
static OMPExecutableDirective *onlyDirectiveIn(OMPExecutableDirective &Outer) {
  Stmt *Body = Outer.hasAssociatedStmt() ? Outer.getRawStmt() : nullptr;
  while (auto *Block = dyn_cast_if_present<CompoundStmt>(Body))
    Body = Block->size() == 1 ? Block->body_front() : nullptr;
  return dyn_cast_if_present<OMPExecutableDirective>(Body);
}

CombinedDirective::CombinedDirective(OMPExecutableDirective &First)
    : First(First) {
  OMPExecutableDirective *Last = nullptr;
  for (auto *Next = &First; Next && !isa_and_present<OMPLoopDirective>(Last);
       Next = onlyDirectiveIn(*Last)) {
    Last = Next;
    llvm::append_range(Leaves,
                       getLeafConstructsOrSelf(Last->getDirectiveKind()));
    llvm::append_range(Clauses, Last->clauses());
  }
  // [target] [[teams] distribute] [[parallel] for] [simd], or with `loop`. What
  // starts threads must also divide the work, or they would all repeat it.
  ArrayRef<Directive> Rest = Leaves;
  auto Take = [&](std::initializer_list<Directive> Run) {
    const bool Starts = llvm::equal(Rest.take_front(Run.size()), Run);
    Rest = Rest.drop_front(Starts ? Run.size() : 0);
    return Starts;
  };
  const bool IsTarget = Take({OMPD_target});
  JoinsLeague = Take({OMPD_distribute});
  if (!Take({OMPD_teams, OMPD_distribute}))
    Take({OMPD_teams, OMPD_loop});
  if (!Take({OMPD_parallel, OMPD_for}) && !Take({OMPD_parallel, OMPD_loop}))
    JoinsTeam = !IsTarget && (Take({OMPD_for}) || Take({OMPD_loop}));
  Take({OMPD_simd});
  if (Rest.empty())
    Loop = dyn_cast<OMPLoopDirective>(Last);
}

bool CombinedDirective::sharesWork() const {
  return has(OMPD_for) || has(OMPD_distribute) || has(OMPD_loop);
}

bool CombinedDirective::keepsSomeOrder(const ASTContext &Context) const {
  auto IsOne = [&](Stmt *Operand) {
    std::optional<llvm::APSInt> Value =
        uncaptured(cast<clang::Expr>(Operand))->getIntegerConstantExpr(Context);
    return Value && *Value == 1;
  };
  return llvm::any_of(Clauses, [&](OMPClause *Clause) {
    if (isa<OMPNumThreadsClause, OMPNumTeamsClause>(Clause))
      return llvm::any_of(Clause->children(), IsOne);
    if (auto *Teams = dyn_cast<OMPDistScheduleClause>(Clause))
      return Teams->getChunkSize() && !IsOne(Teams->getChunkSize());
    auto *Schedule = dyn_cast<OMPScheduleClause>(Clause);
    return Schedule &&
           (Schedule->getScheduleKind() == OMPC_SCHEDULE_runtime ||
            (Schedule->getChunkSize() && !IsOne(Schedule->getChunkSize())));
  });
}

static std::optional<Operator> operatorOf(const OMPReductionClause &Clause) {
  return llvm::StringSwitch<std::optional<Operator>>(
             Clause.getNameInfo().getAsString())
      .Cases({"operator+", "operator-"}, Operator::Add)
      .Case("operator*", Operator::Multiply)
      .Case("operator&", Operator::BitAnd)
      .Case("operator|", Operator::BitOr)
      .Case("operator^", Operator::BitXor)
      .Case("operator&&", Operator::LogicalAnd)
      .Case("operator||", Operator::LogicalOr)
      .Case("min", Operator::Min)
      .Case("max", Operator::Max)
      .Default(std::nullopt);
}

/// Whether \p Clause combines numbers with one of the built-in operators.
static bool isPlain(const OMPReductionClause &Clause) {
  return operatorOf(Clause) &&
         llvm::is_contained({OMPC_REDUCTION_unknown, OMPC_REDUCTION_default},
                            Clause.getModifier()) &&
         llvm::none_of(Clause.reduction_ops(), [](const clang::Expr *Combine) {
           return isa_and_present<CallExpr>(Combine);
         });
}

clang::Expr *uncaptured(clang::Expr *Operand) {
  auto *Captured = dyn_cast_if_present<OMPCapturedExprDecl>(
      variableOf(Operand->IgnoreParenImpCasts()));
  return Captured ? Captured->getInit() : Operand;
}

static bool hasSideEffects(OMPClause &Clause, const ASTContext &Context) {
  return llvm::any_of(Clause.children(), [&](Stmt *Child) {
    auto *Operand = dyn_cast_if_present<clang::Expr>(Child);
    return Operand && uncaptured(Operand)->HasSideEffects(Context);
  });
}

void CombinedDirective::checkClauses(const ASTContext &Context,
                                     bool IsOutermost) const {
  auto IsHonoured = [&](OMPClause &Clause) {
    if (auto *Reduction = dyn_cast<OMPReductionClause>(&Clause))
      return isPlain(*Reduction);
    if (auto *Map = dyn_cast<OMPMapClause>(&Clause))
      return !llvm::is_contained(Map->getMapTypeModifiers(),
                                 OMPC_MAP_MODIFIER_always);
    if (auto *Bind = dyn_cast<OMPBindClause>(&Clause))
      return !IsOutermost || Bind->getBindKind() != OMPC_BIND_thread;
    // On a device it is a hint, but on the host a limit.
    if (isa<OMPNumThreadsClause>(Clause))
      return !IsOutermost || has(OMPD_target);
    // It may guard a dependence.
    if (isa<OMPIfClause>(Clause))
      return IsOutermost;
    return isa<OMPCollapseClause, OMPPrivateClause, OMPFirstprivateClause,
               OMPLastprivateClause, OMPSharedClause, OMPDefaultClause,
               OMPScheduleClause, OMPDistScheduleClause, OMPNowaitClause,
               OMPDependClause, OMPDeviceClause, OMPDefaultmapClause,
               OMPNumTeamsClause, OMPThreadLimitClause, OMPSimdlenClause,
               OMPSafelenClause, OMPAlignedClause, OMPNontemporalClause,
               OMPOrderClause, OMPProcBindClause, OMPIsDevicePtrClause,
               OMPHasDeviceAddrClause>(Clause);
  };
  for (OMPClause *Clause : Clauses) {
    const std::string Name = getOpenMPClauseName(Clause->getClauseKind()).str();
    if (!IsHonoured(*Clause))
      throw Untranslatable{First.getBeginLoc(),
                           "a region cannot honour its '" + Name + "' clause"};
    if (hasSideEffects(*Clause, Context))
      throw Untranslatable{First.getBeginLoc(),
                           "its '" + Name + "' clause has side effects"};
  }
}

bool CombinedDirective::isCopiedToTarget(const VarDecl *Variable) const {
  if (!has(OMPD_target))
    return false;
  for (const auto *Clause : First.getClausesOfKind<OMPFirstprivateClause>())
    if (First.getDirectiveKind() == OMPD_target)
      for (const clang::Expr *Item : Clause->varlist())
        if (variableOf(const_cast<clang::Expr *>(Item)) == Variable)
          return true;
  return llvm::any_of(First.getCapturedStmt(OMPD_target)->captures(),
                      [&](const CapturedStmt::Capture &Capture) {
                        return Capture.capturesVariableByCopy() &&
                               Capture.getCapturedVar()->getCanonicalDecl() ==
                                   Variable;
                      });
}

SmallVector<std::pair<Operator, clang::Expr *>>
CombinedDirective::reductions() const {
  SmallVector<std::pair<Operator, clang::Expr *>> Found;
  for (OMPClause *Clause : Clauses)
    if (auto *Reduction = dyn_cast<OMPReductionClause>(Clause))
      if (std::optional<Operator> Op = operatorOf(*Reduction))
        for (clang::Expr *Item : Reduction->varlist())
          Found.emplace_back(*Op, Item);
  return Found;
}

SmallVector<clang::Expr *> CombinedDirective::conditions() const {
  SmallVector<clang::Expr *> Found;
  for (OMPClause *Clause : Clauses)
    if (auto *If = dyn_cast<OMPIfClause>(Clause))
      Found.push_back(uncaptured(If->getCondition()));
  return Found;
}

SmallVector<clang::Expr *> privatizedBy(OMPClause &Clause) {
  return llvm::TypeSwitch<OMPClause *, SmallVector<clang::Expr *>>(&Clause)
      .Case<OMPPrivateClause, OMPFirstprivateClause, OMPLastprivateClause,
            OMPLinearClause, OMPReductionClause, OMPInReductionClause>(
          [](auto *List) { return llvm::to_vector(List->varlist()); })
      .Default(SmallVector<clang::Expr *>());
}

clang::Expr *callRuntime(const AstBuilder &Build, StringRef Name) {
  return Build.callExternal(Name, Build.context().VoidTy, {});
}

} // namespace accel::standards
