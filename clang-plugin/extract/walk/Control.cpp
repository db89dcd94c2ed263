// Walks statements and branches. An affine condition restricts the domains of
// the statements under it; any other branch is copied into one statement.

#include "extract/walk/Walker.h"

#include "clang/AST/StmtOpenMP.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace accel::extract {

constexpr const char *NestedLabel = "this label is inside another statement; "
                                    "move it to the top level of its 'switch'";

Walker::Walker(FunctionDecl &Parent, const RegionDirective &Directive,
               const VariantLoads &Variant, RegionModel &Model)
    : Context(Parent.getASTContext()), Parent(Parent), Directive(Directive),
      Variant(Variant), Model(Model), Symbols(Model.Symbols),
      Build(Context, Directive.Where),
      UsedOutside(Uses::in(partsOf(Parent), Directive.Body)),
      UsedAnywhere(Uses::in(partsOf(Parent))), PathCondition(Symbols.all()),
      Arith(Context, Symbols, PathCondition), At(Directive.Where) {
  Outermost.Used = Uses::in(Directive.Body);
}

Walker::Nested::Nested(Walker &Walk, const Stmt *Node)
    : Walk(Walk), Outer(Walk.At) {
  const auto *Expression = dyn_cast<clang::Expr>(Node);
  SourceLocation Own =
      Expression ? Expression->getExprLoc() : Node->getBeginLoc();
  if (Walk.Depth == limit::Nesting)
    throw tooMany(Own, limit::Nesting, "levels of nesting");
  if (++Walk.Steps > limit::Steps)
    throw tooMany({}, limit::Steps, "expressions, with its helpers inlined");
  ++Walk.Depth;
  // Code from the standard library is reported where the user calls it.
  const SourceManager &Sources = Walk.Context.getSourceManager();
  if (Sources.isInSystemMacro(Own))
    Own = Sources.getExpansionLoc(Own);
  if (Own.isValid() && !Sources.isInSystemHeader(Own))
    Walk.At = Own;
}

Walker::Nested::~Nested() {
  --Walk.Depth;
  Walk.At = Outer;
}

void Walker::run() {
  if (const Stmt *Exit = Exits::of(Directive.Body).any())
    throw Refusal{Exit->getBeginLoc(),
                  "this statement leaves the region early; record the outcome "
                  "in a variable, and act on it after the region"};
  if (clang::Expr *If = Directive.Own.If)
    Model.IfClause = Symbols.parameter(
        "if", {.From = HostValue::Source::Frame, .Spelling = "if", .Code = If});
  applyClauses(Directive.Own, 0,
               Directive.Own.Independent && isLoop(Directive.Body));
  walk(Directive.Body);
}

VarDecl *Walker::addVariable(StringRef Name, QualType Type) {
  return Current->Variables.emplace_back(Build.variable(&Parent, Name, Type));
}

static void findVariables(const Stmt *Node,
                          llvm::DenseSet<const Decl *> &Mentioned) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(Node))
    Mentioned.insert(Name->getDecl());
  for (const Stmt *Child : Node->children())
    if (Child)
      findVariables(Child, Mentioned);
}

/// Makes one model statement of the code that \p Copy returns. Inside a
/// statement already, just returns that code.
Stmt *Walker::perform(llvm::function_ref<Stmt *()> Copy) {
  if (Current)
    return Copy();
  ModelStatement New{
      .Domain = Symbols.forSomeData(PathCondition), .Loops = Nest, .At = At};
  Code &Contents = New.Contents;
  {
    llvm::SaveAndRestore Enter(Current, &Contents);
    Loaded.clear();
    FirstOwnBase = Model.Bases.size();
    SmallVector<clang::Expr *> Flags;
    for (auto [Flag, Wanted] : Predicates) {
      llvm::SaveAndRestore Always(PathCondition, New.Domain);
      Flags.push_back(
          Build.binary(BO_EQ, load(whole(*Flag)).Code, Build.integer(Wanted)));
    }
    Contents.Body = Copy();
    if (!Contents.Body)
      return nullptr;
    for (clang::Expr *Flag : llvm::reverse(Flags))
      Contents.Body = Build.ifElse(Flag, Contents.Body);
  }

  // Drop the accesses and operands that were only used in subscripts, which the
  // mapper now computes.
  llvm::DenseSet<const Decl *> Mentioned;
  findVariables(Contents.Body, Mentioned);
  std::erase_if(Contents.Accesses, [&](const Access &Made) {
    return !Mentioned.contains(Made.Pointer);
  });
  std::erase_if(Contents.Operands, [&](const auto &Operand) {
    return !Mentioned.contains(Operand.second);
  });

  New.Order = NextOrder++;
  // Allow for the index temporaries and counters that are pruned later.
  if (Model.Statements.size() > size_t{8} * limit::Statements)
    throw tooMany({}, limit::Statements, "statements");
  if (llvm::any_of(Contents.Accesses,
                   [](const Access &Made) { return Made.Writes; }))
    Model.Statements.push_back(std::move(New));
  return nullptr;
}

/// Runs \p Evaluate for its symbolic values, and discards its code and
/// accesses.
void Walker::tryOut(llvm::function_ref<void()> Evaluate) {
  Code Scratch;
  llvm::SaveAndRestore Enter(Current, &Scratch);
  llvm::SaveAndRestore Fresh(Loaded, {});
  llvm::SaveAndRestore NoLoop(CurrentLoop, {});
  Evaluate();
}

/// Makes one statement of \p Node, whose control depends on data.
Stmt *Walker::opaque(Stmt *Node, llvm::function_ref<Stmt *()> Copy) {
  if (!Current && Exits::of(Node).Continue)
    throw DataContinue();
  return perform(Copy);
}

void Walker::require(const NoWrapConditions &Pending) {
  if (Arith.InLoopCondition)
    addConditions(Deferred, Pending);
  else
    Symbols.commit(Pending, PathCondition);
}

/// Commits the no-wrap conditions of a branch's condition, and returns the set
/// in which it is true.
isl::set Walker::settle(const Condition &Known) {
  // Treat it as data if it needs a product not to wrap, which suggests a hash,
  // or an assumption that is certain to fail.
  if (!Arith.InLoopCondition &&
      llvm::any_of(Known.Pending, [&](const NoWrapCondition &Unproven) {
        return !Symbols.isAffine(Unproven.Margin) ||
               Symbols.isInevitable(Symbols.below(Unproven.Margin, 0),
                                    Unproven.Where.intersect(PathCondition));
      }))
    return Arith.unknownCondition().True;
  require(Known.Pending);
  return Known.True;
}

Value Walker::choose(const isl::set &True, const Value &Then, const Value &Else,
                     QualType Type) {
  if (Then.Object != Else.Object)
    return {};
  Value Result = Then;
  if (Then.Poly == Else.Poly) {
    Result.Wraps |= Else.Wraps;
    addConditions(Result.Pending, Else.Pending);
  } else if (!isAddress(Type)) {
    return Arith.select({True}, Then, Else, Type);
  } else {
    // Select in units of elements, so that the offset stays visibly aligned.
    int64_t Unit = std::gcd(Then.Poly.content(), Else.Poly.content());
    Result = Arith.select(
        {True}, {.Poly = Then.Poly.quotient(Unit), .Pending = Then.Pending},
        {.Poly = Else.Poly.quotient(Unit), .Pending = Else.Pending},
        Build.int64Type());
    Result.Poly = Result.Poly * Unit;
    Result.Object = Then.Object;
  }
  if (!Then.Within || !Else.Within || Then.Within->Bytes != Else.Within->Bytes)
    Result.Within.reset();
  Result.Alignment = std::min(Then.Alignment, Else.Alignment);
  return Result;
}

/// Walks two alternatives, and merges the variables' values after them.
void Walker::branch(const isl::set &True, llvm::function_ref<void()> Then,
                    llvm::function_ref<void()> Else) {
  size_t Older = Model.Bases.size();
  isl::set Entry = PathCondition;
  Values Before = State;
  bool Jumps = false;
  auto Take = [&](const isl::set &Part, llvm::function_ref<void()> Side) {
    PathCondition = Part.coalesce();
    isl::set Start = PathCondition;
    Side();
    Jumps |= PathCondition.get() != Start.get();
  };
  Take(Entry.intersect(True), Then);
  isl::set ThenWhere = PathCondition;
  Values ThenState = std::exchange(State, std::move(Before));
  Take(Entry.subtract(True), Else);
  isl::set ElseWhere = PathCondition;

  PathCondition = Jumps ? ThenWhere.unite(ElseWhere).coalesce() : Entry;
  if (ThenWhere.is_empty())
    return;
  if (ElseWhere.is_empty()) {
    State = std::move(ThenState);
    return;
  }
  Values Joined = ThenState;
  Joined.insert(State.begin(), State.end());
  for (auto &[Number, Known] : Joined) {
    Base &Variable = Model.Bases[Number];
    bool IsSet = Variable.Is == Base::Kind::Host ||
                 (ThenState.contains(Number) && State.contains(Number));
    if (IsSet && (Number < Older || Variable.Is == Base::Kind::Host))
      Known = choose(True, valueOf(Variable, ThenState),
                     valueOf(Variable, State), Variable.Type);
  }
  State = std::move(Joined);
}

Stmt *Walker::copyIf(IfStmt *If) {
  Test Tested = test(If->getCond());
  Stmt *Then = nullptr;
  Stmt *Else = nullptr;
  branch(
      settle(Tested.Known), [&] { Then = walk(If->getThen()); },
      [&] { Else = walk(If->getElse()); });
  return Build.ifElse(Tested.Code, Then ? Then : Build.block({}), Else);
}

/// If-conversion: stores the condition in a flag that each statement of the
/// branches tests, so that their loops stay in the model.
void Walker::predicate(IfStmt *If) {
  Base &Flag = createVariable(spelled(If->getCond(), Context), Context.BoolTy,
                              /*IsTracked=*/false);
  perform([&] {
    return store(whole(Flag),
                 {Build.convert(test(If->getCond()).Code, Context.BoolTy)})
        .Code;
  });
  auto Side = [&](Stmt *Body, bool Wanted) {
    llvm::SaveAndRestore Enter(Predicates);
    Predicates.emplace_back(&Flag, Wanted);
    walk(Body);
  };
  branch(
      Arith.unknownCondition().True, [&] { Side(If->getThen(), true); },
      [&] { Side(If->getElse(), false); });
}

/// Whether the affine \p If, which is true in \p True, is better copied as one
/// statement. A test for the six walls of a box gives each statement under it a
/// domain of six pieces, and the mapper's time grows with their square.
static bool fragmentsDomains(IfStmt *If, const isl::set &PathCondition,
                             const isl::set &True) {
  constexpr unsigned MostExtraPieces = 32;
  unsigned Extra = 0;
  auto Add = [&](Stmt *Side, const isl::set &Domain) {
    const unsigned Pieces = Domain.coalesce().n_basic_set();
    if (!Side || Pieces <= PathCondition.n_basic_set())
      return;
    holds(Side, [&](Stmt *Node) {
      auto *Expression = dyn_cast<clang::Expr>(Node);
      if (isa<DeclStmt>(Node) ||
          (Expression && Operation::of(Expression).isAssignment()))
        Extra += Pieces - PathCondition.n_basic_set();
      return false;
    });
  };
  if (loopDepthOf(If) > 0 || Exits::of(If).any())
    return false;
  Add(If->getThen(), PathCondition.intersect(True));
  Add(If->getElse(), PathCondition.subtract(True));
  return Extra > MostExtraPieces;
}

Stmt *Walker::ifStatement(IfStmt *If) {
  if (If->isConsteval())
    return walk(If->isNegatedConsteval() ? If->getThen() : If->getElse());
  Stmt *Init = walkAll({If->getInit(), If->getConditionVariableDeclStmt()});
  if (!Current) {
    Values Before = State;
    Mark Start = mark();
    Condition Known;
    tryOut([&] { Known = test(If->getCond()).Known; });
    if (isPureSince(Start) && !Symbols.isData(Known.True))
      if (isl::set True = settle(Known);
          !Symbols.isData(True) && !fragmentsDomains(If, PathCondition, True)) {
        branch(
            True, [&] { walk(If->getThen()); }, [&] { walk(If->getElse()); });
        return nullptr;
      }
    State = std::move(Before);
    // If-convert only for deep nests. Inside a loop, a single inner loop is
    // better skipped than run with a false flag.
    if (loopDepthOf(If) > (Nest.empty() ? 0 : 1) && !Exits::of(If).any()) {
      predicate(If);
      return nullptr;
    }
  }
  Stmt *Copy =
      opaque(If, [&] { return update(If, [&] { return copyIf(If); }); });
  return Current ? Build.block({Init, Copy}) : nullptr;
}

Stmt *Walker::copySwitch(SwitchStmt *Switch) {
  // The walk skips what follows a jump, and so might never meet such a label.
  if (const SwitchCase *Label = nestedLabelOf(Switch))
    throw Refusal{Label->getBeginLoc(), NestedLabel};
  Stmt *Init =
      walkAll({Switch->getInit(), Switch->getConditionVariableDeclStmt()});
  auto *Copy = SwitchStmt::Create(Context, nullptr, nullptr,
                                  value(Switch->getCond()).Code, At, At);
  Uses Used = Uses::in(Switch->getBody());
  isl::set Entry = PathCondition;
  Values Before = State;
  auto Arrive = [&] {
    State = Before;
    forget(Used);
  };
  SmallVector<Stmt *> Body;
  for (Stmt *Child : sequenceOf(Switch)) {
    while (auto *Label = dyn_cast<SwitchCase>(unmarked(Child))) {
      Values FallsThrough = PathCondition.is_empty() ? Values() : State;
      Arrive();
      // What the switch itself declares may be set under an earlier label.
      for (unsigned Number : llvm::make_first_range(FallsThrough))
        if (const Base &Own = Model.Bases[Number];
            Used.Declared.contains(Own.Declaration))
          State[Number] = unknown(Own.Type);
      PathCondition = sometimes(Entry);
      SwitchCase *Own = new (Context) DefaultStmt(At, At, Build.block({}));
      if (auto *Case = dyn_cast<CaseStmt>(Label)) {
        Own = CaseStmt::Create(Context, Case->getLHS(), Case->getRHS(), At, At,
                               At);
        cast<CaseStmt>(Own)->setSubStmt(Build.block({}));
      }
      Copy->addSwitchCase(Own);
      Body.push_back(Own);
      Child = Label->getSubStmt();
    }
    // A declaration that control never reaches is still in scope at later
    // labels.
    if (PathCondition.is_empty() && isa<DeclStmt>(Child))
      PathCondition = sometimes(Entry);
    Body.push_back(walk(Child));
  }
  Copy->setBody(Build.block(Body));
  Arrive();
  Exits Leaving = Exits::of(Switch);
  Active->ReturnsAreExact &= !Leaving.Return;
  PathCondition = Leaving.any() ? sometimes(Entry) : Entry;
  return Build.block({Init, Copy});
}

Stmt *Walker::jump(Stmt *Node) {
  if (cast<LoopControlStmt>(Node)->hasLabelTarget())
    refuse("this jump names its loop; use a flag instead");
  PathCondition = Symbols.none();
  return Current ? Node : nullptr;
}

Stmt *Walker::expressionStatement(clang::Expr *Node) {
  Node = bare(Node);
  Operation Made = Operation::of(Node);
  if (Made.Binary == BO_Comma)
    return walkAll({Made.Left, Made.Right});
  if (auto *Cast = dyn_cast<CastExpr>(Node);
      Cast && Cast->getCastKind() == CK_ToVoid)
    return walk(Cast->getSubExpr());
  if (Stmt *Loop = asLoop(Node))
    return walk(Loop);
  if (Stmt *Parts = byParts(Node))
    return walk(Parts);
  inlineLoops(Made.isAssignment() ? Made.Right : Node);
  if (!Current)
    Performed = Node;
  return perform([&] { return update(Node, [&] { return discard(Node); }); });
}

Stmt *Walker::walkAll(ArrayRef<Stmt *> Sequence) {
  SmallVector<Stmt *> Copies;
  for (Stmt *Child : Sequence)
    Copies.push_back(walk(Child));
  return Current ? Build.block(Copies) : nullptr;
}

Stmt *Walker::walk(Stmt *Node) {
  if (!Node || isa<NullStmt>(Node) || PathCondition.is_empty())
    return nullptr;
  Nested Enter(*this, Node);
  if (auto *Expression = dyn_cast<clang::Expr>(Node))
    return expressionStatement(Expression);
  if (isLoop(Node))
    return loop(Node);
  switch (Node->getStmtClass()) {
  case Stmt::CompoundStmtClass:
    return walkAll(childrenOf(Node));
  case Stmt::AttributedStmtClass:
  case Stmt::LabelStmtClass:
    return walk(unmarked(Node));
  case Stmt::DeclStmtClass: {
    SmallVector<Stmt *> Copies;
    for (Decl *Declared : declaredBy(cast<DeclStmt>(Node)))
      Copies.push_back(declare(Declared));
    return Current ? Build.block(Copies) : nullptr;
  }
  case Stmt::IfStmtClass:
    return ifStatement(cast<IfStmt>(Node));
  case Stmt::SwitchStmtClass:
    return opaque(Node, [&] { return copySwitch(cast<SwitchStmt>(Node)); });
  case Stmt::BreakStmtClass:
  case Stmt::ContinueStmtClass:
    return jump(Node);
  case Stmt::ReturnStmtClass:
    return returnStatement(cast<ReturnStmt>(Node));
  case Stmt::GotoStmtClass:
  case Stmt::IndirectGotoStmtClass:
    refuse("this 'goto' does not go to the end of its own loop's body; use "
           "'break', 'continue' or a flag instead");
  case Stmt::CaseStmtClass:
  case Stmt::DefaultStmtClass:
    refuse(NestedLabel);
  case Stmt::GCCAsmStmtClass:
    refuse("it holds inline assembly; write that in C");
  default:
    refuse(isa<OMPExecutableDirective>(Node)
               ? "it holds an OpenMP directive; remove that, since the region "
                 "is run in parallel anyway"
               : "this kind of statement cannot run in a kernel; move it out "
                 "of the region");
  }
}

} // namespace accel::extract
