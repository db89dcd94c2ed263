// Walks loops. An affine one adds a dimension to the domains of the statements
// in it:
//
//   for (i = lo; i < hi; i++) S;   =>   { S[i] : lo <= i < hi }
//
// The domain ends where the condition is first false. That the loop ends, and
// that its counter does not wrap, are assumed and tested on entry. Any other
// loop is copied whole into one statement.

#include "extract/walk/Inductions.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace accel::extract {

/// Walks an affine loop's body and increment.
void Walker::iterate(const LoopParts &Parts, const Uses &Used) {
  isl::set Domain = PathCondition;
  Values Before = State;
  size_t Statements = Model.Statements.size();
  try {
    walk(Parts.Body);
  } catch (const DataContinue &) {
    Model.Statements.resize(Statements);
    PathCondition = Domain;
    State = Before;
    perform([&] {
      return new (Context) DoStmt(walkAll(Parts.Body),
                                  Build.integer(0, Context.IntTy), At, At, At);
    });
  }
  if (PathCondition.get() != Domain.get()) {
    PathCondition = Domain;
    State = std::move(Before);
    forget(Used);
  }
  walk(Parts.Inc);
}

/// Walks an affine loop's iteration. Returns further induction variables that
/// only the walk reveals, such as one that an inner loop steps with `k++`. If
/// they help, the iteration is walked again with them.
std::vector<Walker::Induction> Walker::loopBody(const LoopParts &Parts,
                                                const Uses &Used,
                                                const Values &Before,
                                                const Polynomial &Trips) {
  Values AtStart = State;
  size_t Statements = Model.Statements.size();
  iterate(Parts, Used);
  std::vector<Induction> Running;
  bool Helps = false;
  for (const auto &[Declaration, Changes] : Used.Changed) {
    Base *Variable = changedVariable(Used, Changes[0]);
    if (!Variable || Variable->Stepped || mayBeAliased(*Variable))
      continue;
    Value &First = AtStart[Variable->Number];
    const Value &Last = State[Variable->Number];
    Induction New{Variable, valueOf(*Variable, Before), Last.Poly - First.Poly};
    if (!Symbols.isData(First.Poly) || Symbols.varies(New.Step) ||
        !Last.Pending.empty() || Last.Object != New.Start.Object ||
        !New.Start.Poly.fitsIn(58) || !New.Step.fitsIn(40))
      continue;
    New.Start.Wraps |= Last.Wraps || mayWrap(Arith, Variable->Type, Changes);
    New.IsStored = true;
    First = New.after(Trips);
    Helps |= !Symbols.isData(First.Poly);
    Running.push_back(std::move(New));
  }
  if (Helps) {
    Model.Statements.resize(Statements);
    State = std::move(AtStart);
    iterate(Parts, Used);
  }
  return Running;
}

/// Gives the induction variables that outlive a loop their values after
/// \p Trips iterations.
void Walker::leaveLoop(const LoopParts &Parts, ArrayRef<Induction> Inductions,
                       llvm::function_ref<Polynomial()> Trips) {
  Uses Header = Uses::in(Parts.Init);
  std::optional<Polynomial> Total;
  for (const Induction &IV : Inductions) {
    Base &Variable = *IV.Variable;
    if (Header.Declared.contains(Variable.Declaration))
      continue;
    if (!Total)
      Total = Trips();
    Value Final =
        IV.after(*Total + (IV.StepsInCondition && Parts.testsFirst()));
    Final.Wraps |= IV.StepsInCondition;
    State[Variable.Number] = Final;
    if (IV.IsStored)
      continue;
    if (Symbols.isData(Final.Poly))
      refuse("the end of this loop depends on data; declare '" +
             Variable.Spelling + "' in the loop");
    // If the trip count is zero, do not write a variable that another thread
    // can see.
    llvm::SaveAndRestore Restore(PathCondition);
    if (Variable.Escapes && !IV.IsCounter)
      PathCondition = PathCondition.intersect(Symbols.atLeast(*Total, 1));
    if (!PathCondition.is_empty())
      perform([&] {
        return store(whole(Variable),
                     {codeOf(Final.Poly, Variable.Type), Final, true})
            .Code;
      });
  }
}

/// Marks hoisted loads in a loop's condition as speculative. The condition was
/// evaluated in \p Started, which runs on past the loop's end. So a load that
/// it makes conditionally, as in the second half of `i != n && i < g->m`, is
/// certain only in \p FirstTest.
static void doubtLaterLoads(SymbolTable &Symbols, const std::string &Dimension,
                            const isl::set &Started, const isl::set &FirstTest,
                            Arithmetic &Arith) {
  for (Symbol Which = 0; Which < Symbols.size(); ++Which) {
    if (!Symbols[Which].Host)
      continue;
    std::vector<isl::set> &Places = Symbols[Which].Host->LoadedIn;
    for (size_t Index : llvm::seq(Places.size()))
      if (isl::set Place = Places[Index];
          Place.get() != Started.get() &&
          llvm::is_contained(parameterNames(Place.space()), Dimension)) {
        Places[Index] = Place.intersect(FirstTest);
        Places.push_back(Place.intersect(Arith.unknownCondition().True));
      }
  }
}

/// Adds the loop to the model, or says why that cannot be done.
std::optional<Refusal> Walker::affineLoop(const LoopParts &Parts) {
  Exits Leaving = Exits::of(Parts.Body);
  if (Leaving.Break)
    return Refusal{Leaving.Break->getBeginLoc(),
                   "this 'break' makes each iteration depend on those before "
                   "it; put the test in the loop's condition, or map a loop "
                   "around this one"};
  const char *Remedy = "; put the pragma on a loop inside it that counts "
                       "between bounds that the region does not change";
  if (!Parts.Cond)
    return Refusal{At, std::string("this loop has no counter") + Remedy};
  Refusal NotAffine{Parts.Cond->getExprLoc(),
                    "the length of this loop cannot be told from " +
                        quote(Parts.Cond) + " before it runs" + Remedy};
  auto *Range = dyn_cast<CXXForRangeStmt>(Parts.Whole);
  if (Range)
    NotAffine = {
        Range->getRangeInit()->getExprLoc(),
        "the length of " + quote(Range->getRangeInit()) +
            " cannot be told before the loop runs; loop over an index"};
  walkAll(Parts.Init);
  Uses Used = Uses::in({Parts.Cond, Parts.Inc, Parts.Body});
  Values Before = State;
  std::vector<Induction> Inductions = findInductions(Parts, Used);
  if (Inductions.empty() || !Inductions[0].IsCounter) {
    Uses Stepping = Uses::in(Parts.Inc);
    for (const auto &[Variable, Changes] : Stepping.Changed)
      if (Used.Exposed.contains(Variable))
        NotAffine.Reason = "the counter '" + Variable->getNameAsString() +
                           "' may be changed through a pointer or a reference; "
                           "pass a copy of it";
      else if (Variable->getType()->isRealFloatingType() &&
               mentions(Parts.Cond, Variable))
        NotAffine.Reason =
            "the counter '" + nameOf(Variable) +
            "' is not an integer; count with one, and compute '" +
            nameOf(Variable) + "' from it";
    return NotAffine;
  }

  // A `do` loop's test is evaluated here before its body is walked, so it may
  // use no changing variable but the inductions.
  for (const auto &[Variable, Changes] : Used.Changed)
    if (!Parts.testsFirst() && mentions(Parts.Cond, Variable) &&
        llvm::none_of(Inductions, [&](const Induction &IV) {
          return IV.Variable->Declaration == Variable;
        }))
      return NotAffine;

  // The dimension counts iterations, shifted so that a counter with a step of
  // one equals it, or its negation.
  Symbol Dimension = Symbols.dimension();
  const std::string Name = Symbols[Dimension].Name;
  const Induction &Counter = Inductions[0];
  bool IsUnit = (Counter.Step == 1 || Counter.Step == -1) &&
                Symbols.isAffine(Counter.Start.Poly);
  Polynomial First = IsUnit ? Counter.Step * Counter.Start.Poly : 0;
  Polynomial Trips = Polynomial::symbol(Dimension) - First;
  NoWrapConditions Assumed;
  for (Induction &IV : Inductions) {
    addConditions(Assumed, std::exchange(IV.Start.Pending, {}));
    State[IV.Variable->Number] = IV.after(Trips);
    IV.Variable->Stepped = IV.after(Trips + 1).Poly;
  }
  auto Release = [&] {
    for (const Induction &IV : Inductions)
      IV.Variable->Stepped.reset();
  };

  isl::set Entry = PathCondition;
  isl::set Started = Entry.intersect(Symbols.atLeast(Trips, 0));
  PathCondition = Started;
  Mark Start = mark();
  // A `do` loop's test sees the steps of its body, but the body does not see
  // those of the test.
  Values AtStart = State;
  for (const Induction &IV : Inductions)
    if (!Parts.testsFirst() && !IV.StepsInCondition)
      State[IV.Variable->Number] = IV.after(Trips + 1);
  Condition Known;
  tryOut([&] {
    llvm::SaveAndRestore Enter(Arith.InLoopCondition, true);
    Known = test(Parts.Cond).Known;
  });
  doubtLaterLoads(Symbols, Name, Started, Symbols.below(Trips, 1), Arith);
  if (!Parts.testsFirst())
    State = std::move(AtStart);
  addConditions(Known.Pending, std::exchange(Deferred, {}));
  if (!isPureSince(Start) || Symbols.isData(Known.True)) {
    Release();
    return NotAffine;
  }

  // The loop ends where its condition is first false.
  isl::set Failing = valuesOf(Started.subtract(Known.True), Name);
  isl::set Ends = whereAny(Failing);
  isl::set Domain = Started.intersect(Known.True);
  isl::set Past = asSymbol(upwardsOf(Failing, 0), Name);
  if (!Domain.is_disjoint(Past))
    Domain = Domain.subtract(Past);
  auto Tested = [&] {
    return Started.intersect(Ends).subtract(
        asSymbol(upwardsOf(Failing, 1), Name));
  };
  if (!Parts.testsFirst())
    Domain = Tested();
  isl::set Endless = Entry.subtract(Ends);
  bool IsHopeless = false;
  if (!Endless.is_empty()) {
    Domain = Domain.intersect(Ends);
    IsHopeless = Symbols.never(Domain);
  }
  Domain = Domain.coalesce();
  std::string Spelling =
      Range ? nameOf(Range->getLoopVariable()) : Counter.Variable->Spelling;
  NoWrapConditions InRange;
  for (const Induction &IV : Inductions)
    if (IV.IsCounter && IV.MayWrap)
      for (const Polynomial &Margin :
           Arith.stepMargins(*IV.Variable->Stepped, IV.Variable->Type)) {
        isl::set Matters = IV.StepsAfterTest && !Parts.testsFirst()
                               ? Domain.subtract(Past)
                               : Domain;
        InRange.push_back(
            {Margin, Matters, "'" + IV.Variable->Spelling + "' wraps around"});
        IsHopeless |= Symbols.isAffine(Margin) &&
                      Symbols.isInevitable(Symbols.below(Margin, 0), Matters);
      }
  if (IsHopeless) {
    Release();
    return Refusal{Parts.Cond->getExprLoc(),
                   "this loop ends only when '" + Spelling +
                       "' wraps around; give it a signed counter"};
  }
  Symbols.commit(Assumed, Entry);
  Symbols.exclude(Endless, "'" + Spelling + "' steps past the end of its loop");
  Symbols.commit(InRange, Domain);
  if (!Known.Pending.empty())
    Symbols.commit(Known.Pending, Tested());

  if (Nest.size() == limit::LoopDepth)
    throw tooMany(At, limit::LoopDepth, "loops inside each other");
  auto Clauses = Directive.Loops.find(Parts.Whole);
  bool HasClauses = Clauses != Directive.Loops.end();
  // The region's `independent` applies to a helper's loop only if the region
  // has no loop of its own.
  bool Independent = (HasClauses && Clauses->second.Independent) ||
                     (Directive.Own.Independent && Nest.empty() &&
                      (Active == &Outermost || !holds(Directive.Body, isLoop)));
  Model.Loops.push_back({{Spelling, locationOf(At, Context), Independent},
                         Dimension,
                         NextOrder++});
  if (First == 0 && !Domain.is_empty())
    if (isl::pw_aff Last = greatest(valuesOf(Domain, Name));
        pieceCount(Last) == 1)
      if (Polynomial Bound = Symbols.piecewise(Last.gist(Last.domain()));
          !Symbols.varies(Bound))
        Model.Loops.back().TripCount = Symbols.expanded(Bound + 1);
  std::vector<Induction> Running;
  {
    llvm::SaveAndRestore KeepClauses(ReductionClauses);
    llvm::SaveAndRestore KeepPrivates(Privatized);
    llvm::SaveAndRestore KeepNest(Nest);
    PathCondition = Entry;
    if (HasClauses)
      applyClauses(Clauses->second, Nest.size(), Nest.size() + 1);
    Nest.push_back(Model.Loops.size() - 1);
    PathCondition = Domain;
    Running = loopBody(Parts, Used, Before, Trips);
  }

  PathCondition = Entry;
  State = std::move(Before);
  forget(Used, &Parts);
  Release();
  llvm::append_range(Inductions, Running);
  leaveLoop(Parts, Inductions, [&] {
    return Symbols.piecewise(least(Failing).gist(Entry)) - First +
           !Parts.testsFirst();
  });
  return std::nullopt;
}

static void continueFor(const LabelDecl *Label, Stmt *Node,
                        ASTContext &Context) {
  for (Stmt *&Child : Node->children())
    if (auto *Goto = dyn_cast_if_present<GotoStmt>(Child);
        Goto && Goto->getLabel() == Label)
      Child = new (Context) ContinueStmt(Goto->getGotoLoc());
    else if (Child && !isLoop(Child))
      continueFor(Label, Child, Context);
}

/// Turns each `goto` to the end of a loop's \p Body into `continue`. They mean
/// the same, so this is done in the original code, where every analysis sees
/// it.
static void replaceGotos(Stmt *Body, ASTContext &Context) {
  auto *Block = dyn_cast<CompoundStmt>(Body);
  if (!Block)
    return;
  for (Stmt *Last : llvm::reverse(Block->body())) {
    auto *Continue = dyn_cast<ContinueStmt>(unmarked(Last));
    if (Continue ? Continue->hasLabelTarget() : !isa<NullStmt>(unmarked(Last)))
      return;
    while (auto *Labelled = dyn_cast<LabelStmt>(Last)) {
      continueFor(Labelled->getDecl(), Body, Context);
      Last = Labelled->getSubStmt();
    }
  }
}

/// The bounds of `std::views::iota(first, end)`, if \p Range is that, and they
/// are of one integer type that arithmetic is done in.
static ArrayRef<clang::Expr *> iotaBounds(clang::Expr *Range,
                                          const ASTContext &Context) {
  auto *Call = dyn_cast<CXXOperatorCallExpr>(bare(Range->IgnoreImplicit()));
  const VarDecl *Object =
      Call && Call->getNumArgs() == 3 ? variableOf(Call->getArg(0)) : nullptr;
  if (!Object ||
      Object->getQualifiedNameAsString() != "std::ranges::views::iota")
    return {};
  QualType Type = Call->getArg(1)->getType();
  if (!isInteger(Type) || Context.isPromotableIntegerType(Type) ||
      !Context.hasSameUnqualifiedType(Type, Call->getArg(2)->getType()))
    return {};
  return {Call->getArgs() + 1, 2};
}

Walker::LoopParts Walker::rangeParts(CXXForRangeStmt *Range) {
  replaceGotos(Range->getBody(), Context);
  Stmt *Body = Build.block({Range->getLoopVarStmt(), Range->getBody()});
  ArrayRef<clang::Expr *> Bounds = iotaBounds(Range->getRangeInit(), Context);
  if (Bounds.empty())
    return {Range,
            {Range->getInit(), Range->getRangeStmt(), Range->getBeginStmt(),
             Range->getEndStmt()},
            Range->getCond(),
            Range->getInc(),
            Body};

  LoopParts Parts{Range, {Range->getInit()}};
  auto Declare = [&](QualType Type, clang::Expr *Initial) {
    VarDecl *New =
        Build.variable(&Parent, nameOf(Range->getLoopVariable()), Type);
    New->setInit(Initial);
    Parts.Init.push_back(Build.declare(New));
    return Build.reference(New);
  };
  // iota takes references, and reads them once both are bound.
  QualType Type = Bounds[0]->getType().getUnqualifiedType();
  QualType Reference = Context.getLValueReferenceType(Type.withConst());
  clang::Expr *First = Declare(Reference, Bounds[0]);
  clang::Expr *End = Declare(Type, Build.rvalue(Bounds[1]));
  clang::Expr *Counter = Declare(Type, Build.rvalue(First));
  const Decl *Iterator = Range->getBeginStmt()->getSingleDecl();
  holds(Range->getLoopVariable()->getInit(), [&](Stmt *Part) {
    auto *Call = dyn_cast<CXXOperatorCallExpr>(Part);
    bool IsElement = Call && variableOf(Call->getArg(0)) == Iterator;
    if (IsElement)
      Counters[Call] = Counter;
    return IsElement;
  });
  Parts.Cond = Build.binary(BO_NE, Counter, End);
  Parts.Inc = Build.assign(
      Counter, Build.binary(BO_Add, Counter, Build.integer(1, Type)));
  Parts.Body = Body;
  return Parts;
}

Stmt *Walker::loop(Stmt *Node) {
  LoopParts Parts;
  bool DeclaresInCondition = false;
  if (auto *For = dyn_cast<ForStmt>(Node)) {
    Parts = {
        Node, {For->getInit()}, For->getCond(), For->getInc(), For->getBody()};
    DeclaresInCondition = For->getConditionVariable();
  } else if (auto *While = dyn_cast<WhileStmt>(Node)) {
    Parts = {Node, {}, While->getCond(), nullptr, While->getBody()};
    DeclaresInCondition = While->getConditionVariable();
  } else if (auto *Range = dyn_cast<CXXForRangeStmt>(Node)) {
    Parts = rangeParts(Range);
  } else {
    auto *Do = cast<DoStmt>(Node);
    Parts = {Node, {}, Do->getCond(), nullptr, Do->getBody()};
  }
  replaceGotos(Parts.Body, Context);
  if (!Parts.testsFirst()) {
    Exits Leaving = Exits::of(Parts.Body);
    if (bool Repeats = true;
        !Leaving.Break && !Leaving.Continue &&
        !Parts.Cond->HasSideEffects(Context) &&
        Parts.Cond->EvaluateAsBooleanCondition(Repeats, Context) && !Repeats)
      return walk(Parts.Body);
  }
  if (DeclaresInCondition)
    refuse("this loop declares a variable in its condition; declare it before");
  if (!Current) {
    isl::set Entry = PathCondition;
    Values Before = State;
    size_t Statements = Model.Statements.size();
    std::optional<Refusal> Missed = affineLoop(Parts);
    if (!Missed)
      return nullptr;
    if (!Model.FirstOpaqueLoop)
      Model.FirstOpaqueLoop = Missed;
    Model.Statements.resize(Statements);
    PathCondition = Entry;
    State = std::move(Before);
  }
  return perform([&] { return copyLoop(Parts); });
}

} // namespace accel::extract
