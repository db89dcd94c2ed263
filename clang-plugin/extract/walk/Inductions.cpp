// Induction-variable recognition, and what is known of the other variables that
// a loop changes.
//
//   for (i = 0; i < n; i++) { *p = 0; p += 2; }   =>   p = p0 + 2*i
//
// That is valid if the variable has one change in the loop, which is made
// exactly once per iteration and adds an invariant. Any other variable becomes
// data, though it keeps its direction and alignment if its steps show them.

#include "extract/walk/Inductions.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace accel::extract {

/// Whether \p Node only does arithmetic on variables that are \p Allowed.
static bool isMadeOf(Stmt *Node,
                     llvm::function_ref<bool(const VarDecl *)> Allowed) {
  if (auto *Name = dyn_cast<DeclRefExpr>(Node))
    return variableOf(Name) ? Allowed(variableOf(Name))
                            : isa<EnumConstantDecl>(Name->getDecl());
  auto *Expression = dyn_cast<clang::Expr>(Node);
  Operation Made = Expression ? Operation::of(Expression) : Operation();
  return Expression && !isa<CallExpr>(Node) && !Made.isStep() &&
         !Made.isAssignment() &&
         llvm::all_of(childrenOf(Node),
                      [&](Stmt *Child) { return isMadeOf(Child, Allowed); });
}

bool mentions(Stmt *Node, const VarDecl *Variable, const Stmt *Except) {
  return holds(Node, [&](Stmt *Part) {
    return Part != Except &&
           variableOf(dyn_cast<DeclRefExpr>(Part)) == Variable;
  });
}

bool mayWrap(const Arithmetic &Arith, QualType Type, ArrayRef<Change> Changes) {
  return !isAddress(Type) && (Arith.stepMayWrap(Type) ||
                              llvm::any_of(Changes, [](const Change &Made) {
                                return !Made.By || Made.By->IsConverted;
                              }));
}

/// Whether `i < e` or `i > e` stops a step of one before it can wrap.
static bool isStoppedBy(clang::Expr *Cond, const VarDecl *Variable,
                        int64_t Step) {
  Operation Compare = Cond ? Operation::of(bare(Cond)) : Operation();
  if (Compare.Binary == BO_LAnd)
    return isStoppedBy(Compare.Left, Variable, Step) ||
           isStoppedBy(Compare.Right, Variable, Step);
  return std::abs(Step) == 1 && Compare.Binary == (Step > 0 ? BO_LT : BO_GT) &&
         variableOf(loadedBy(Compare.Left)) == Variable;
}

/// The signed amount of a step, if it is invariant in the code of \p Used.
std::optional<Walker::Term> Walker::stepAmount(const Step &By,
                                               const Uses &Used) {
  Term Amount{.Known = {.Poly = 1}, .IsPure = true};
  if (clang::Expr *Given = By.Amount) {
    if (!isMadeOf(Given, [&](const VarDecl *Variable) {
          return !Used.Declared.contains(Variable) &&
                 !Used.Changed.contains(Variable) &&
                 (Variable->hasGlobalStorage() || Active == &Outermost ||
                  Active->Variables.contains(Variable));
        }))
      return std::nullopt;
    // The step may never run, so its loads must not count as certain.
    llvm::SaveAndRestore Perhaps(PathCondition, sometimes(PathCondition));
    // It may read a variable that changes through a reference to const.
    llvm::SaveAndRestore Restore(State);
    for (const auto &[Declaration, Changes] : Used.Changed)
      if (Base *Variable = UsedAnywhere.Addressed.contains(Declaration) ||
                                   Active->Used.Addressed.contains(Declaration)
                               ? changedVariable(Used, Changes[0])
                               : nullptr)
        State[Variable->Number] = {.Poly = Polynomial::symbol(Symbols.data()),
                                   .Object = valueOf(*Variable, State).Object};
    tryOut([&] { Amount = value(Given); });
    Amount.Known = Arith.unwrapped(Amount.Known, Given->getType());
  }
  if (!Amount.IsPure || Symbols.isData(Amount.Known.Poly) ||
      !Amount.Known.Poly.fitsIn(40))
    return std::nullopt;
  Amount.Known.Poly = Amount.Known.Poly * (By.Subtracts ? -1 : 1);
  return Amount;
}

/// The value of \p Variable after any number of \p Changes.
Value Walker::drifted(Base &Variable, ArrayRef<Change> Changes,
                      const Uses &Used, const LoopParts *Around) {
  QualType Type = Variable.Type;
  if (llvm::any_of(Changes, [](const Change &Made) { return !Made.By; }))
    return unknown(Type);
  // The gcd of the steps, and whether they all have the same sign.
  int64_t Unit = 0;
  bool Rises = true;
  bool Falls = true;
  bool IsConstant = true;
  for (const Change &Made : Changes) {
    std::optional<Term> Amount =
        Made.InHelper ? std::nullopt : stepAmount(*Made.By, Used);
    bool IsKnown = Amount && Amount->Known.Pending.empty();
    Rises &= IsKnown && Arith.isProven(Amount->Known.Poly);
    Falls &= IsKnown && Arith.isProven(0 - Amount->Known.Poly);
    IsConstant &= IsKnown && Amount->Known.Poly.constant();
    Unit = std::gcd(Unit, IsKnown ? Amount->Known.Poly.content() : 1);
  }
  bool IsMonotonic = Rises || Falls;
  Unit *= Rises ? 1 : -1;

  Value Result = valueOf(Variable, State);
  Polynomial Scale = Unit;
  if (isAddress(Type)) {
    Scale = Scale * sizeOf(pointeeOf(Type));
  } else {
    bool IsStopped = Around && IsConstant && Changes.size() == 1 &&
                     Around->testsFirst() && !Changes[0].IsConditional &&
                     isStoppedBy(Around->Cond, Variable.Declaration, Unit);
    if (!IsMonotonic || (mayWrap(Arith, Type, Changes) && !IsStopped))
      return unknown(Type);
    Result = Arith.unwrapped(Result, Type);
  }
  Value Count = Arith.unknown(IsMonotonic ? Context.UnsignedLongLongTy
                                          : Context.LongLongTy);
  Result.Poly = Result.Poly + Scale * Count.Poly;
  return Result;
}

/// The variable that \p Made changes, if it is tracked and is declared outside
/// the code of \p Used.
Base *Walker::changedVariable(const Uses &Used, const Change &Made) {
  const VarDecl *Declaration = variableOf(Made.Name);
  bool IsIndirect =
      Active->Variables.contains(Declaration)
          ? Declaration->getType()->isReferenceType()
          : Active != &Outermost && Declaration->hasLocalStorage();
  if (IsIndirect || Used.Declared.contains(Declaration))
    return nullptr;
  Base &Variable = variable(Made.Name);
  return Variable.IsTracked ? &Variable : nullptr;
}

/// A `static` variable escapes, but if its function never takes its address,
/// only its name can reach it.
bool Walker::mayBeAliased(const Base &Variable) const {
  const VarDecl *Own = Variable.Declaration;
  return Variable.Escapes &&
         !(Own && Own->isStaticLocal() && Own->getDeclContext() == &Parent &&
           !Own->getType()->isReferenceType() &&
           !UsedAnywhere.Addressed.contains(Own));
}

/// Forgets the values of the variables that some code changes.
void Walker::forget(const Uses &Used, const LoopParts *Around) {
  Loaded.clear();
  for (const auto &[Declaration, Changes] : Used.Changed) {
    if (Base *Variable = changedVariable(Used, Changes[0]);
        Variable && !Variable->Stepped)
      State[Variable->Number] = drifted(*Variable, Changes, Used, Around);
  }
}

/// Finds a loop's induction variables, the counters first, and forgets the
/// values of the other variables that it changes.
std::vector<Walker::Induction> Walker::findInductions(const LoopParts &Parts,
                                                      const Uses &Used) {
  Values Before = State;
  forget(Used, &Parts);
  bool Continues = Exits::of(Parts.Body).Continue;
  std::vector<Induction> Inductions;
  for (const auto &[Declaration, Changes] : Used.Changed) {
    const Change &Only = Changes[0];
    auto IsStep = [&](Stmt *Part) { return Part == Only.Whole; };
    Base *Changed = changedVariable(Used, Only);
    if (!Changed || Changes.size() > 1 || !Only.By || Only.IsConditional ||
        (Continues && holds(Parts.Body, IsStep)))
      continue;
    Base &Variable = *Changed;
    QualType Type = Variable.Type;
    Induction New{&Variable};
    New.MayWrap = mayWrap(Arith, Type, Changes);
    New.IsCounter = mentions(Parts.Cond, Declaration);
    New.StepsInCondition = holds(Parts.Cond, IsStep);
    std::optional<UnaryOperatorKind> Unary = Operation::of(Only.Whole).Unary;
    New.StepsAfterTest = New.StepsInCondition && Unary &&
                         UnaryOperator::isPostfix(*Unary) &&
                         !mentions(Parts.Cond, Declaration, Only.Name);
    if (Type->isBooleanType() || (mayBeAliased(Variable) && !New.IsCounter) ||
        (New.StepsInCondition && !New.StepsAfterTest &&
         (Parts.testsFirst() || !Unary)))
      continue;

    std::optional<Term> Amount = stepAmount(*Only.By, Used);
    if (!Amount)
      continue;
    New.Step = Amount->Known.Poly;
    New.Start = valueOf(Variable, Before);
    if (isAddress(Type))
      New.Step = New.Step * sizeOf(pointeeOf(Type));
    else if (New.IsCounter)
      New.Start = Arith.unwrapped(New.Start, Type);
    else
      New.Start.Wraps |= New.MayWrap;
    addConditions(New.Start.Pending, Amount->Known.Pending);
    if (!Symbols.varies(New.Step) && !Symbols.isData(New.Start.Poly) &&
        New.Start.Poly.fitsIn(58) &&
        (isAddress(Type) ? New.Start.Object != nullptr
                         : New.IsCounter || New.Start.Pending.empty()))
      Inductions.insert(New.IsCounter ? Inductions.begin() : Inductions.end(),
                        New);
  }

  return Inductions;
}

} // namespace accel::extract
