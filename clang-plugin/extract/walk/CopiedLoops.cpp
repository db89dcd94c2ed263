// Copies a loop that is not affine into its statement.
//
//   for (e = begin[r]; e < begin[r + 1]; e++) sum += w[e];
//
// What the loop changes becomes data: here e is begin[r] plus an unknown number
// of iterations. The loop is also described, for outline/Shares.cpp to tell
// whether threads can share it.

#include "extract/walk/Inductions.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace accel::extract {

/// The trip count that the cost model assumes for a loop that is not affine.
constexpr int64_t AssumedTripCount = 16;
constexpr int64_t HeaviestWeight = 1 << 20;

static bool isNumberVariable(const Section &Item) {
  const VarDecl *Variable = variableOf(Item.Base);
  return Variable && Item.Ranges.empty() &&
         Variable->getType()->isArithmeticType();
}

/// Applies what the clauses of a copied loop say of plain variables.
void Walker::applyClauses(const LoopParts &Parts, CopiedLoop &Copied) {
  auto Found = Directive.Loops.find(Parts.Whole);
  if (Found == Directive.Loops.end())
    return;
  const Clauses &Given = Found->second;
  Copied.Independent =
      Given.Independent && llvm::all_of(Given.Privates, isNumberVariable);
  // An Update cannot say that its order is kept in an outer copied loop.
  for (const Clauses::Reduction &Reduction : Given.Reductions)
    if (!Copied.Parent && isNumberVariable(Reduction.Item))
      ReductionClauses.push_back(
          {resolve(Reduction.Item, /*MeansPointee=*/true, false).first,
           Reduction.Op, static_cast<unsigned>(Nest.size())});
}

/// The counter of `for (...; i < e; i++)`, or of the same with `<=`, if nothing
/// else changes it or ends the loop. Otherwise null.
Base *Walker::counterOf(const LoopParts &Parts, const Uses &Used) {
  const Exits Leaving = Exits::of(Parts.Body);
  if (!Parts.Cond || !Parts.Inc || Leaving.Break || Leaving.Return)
    return nullptr;
  const Operation Compare = Operation::of(bare(Parts.Cond));
  if (Compare.Binary != BO_LT && Compare.Binary != BO_LE)
    return nullptr;
  const VarDecl *Variable = variableOf(Compare.Left->IgnoreParenImpCasts());
  auto Found = Used.Changed.find(Variable);
  if (Found == Used.Changed.end() || Found->second.size() != 1)
    return nullptr;
  const Change &Only = Found->second.front();
  if (Only.Whole != bare(Parts.Inc) || !Only.By || Only.By->Subtracts ||
      (Only.By->Amount &&
       Only.By->Amount->getIntegerConstantExpr(Context).value_or(
           llvm::APSInt::get(0)) != 1))
    return nullptr;
  // A counter that wraps before it meets a wider bound might end the loop so.
  const QualType Type = Variable->getType(), Compared = Compare.Left->getType();
  if (!isInteger(Type) || !isInteger(Compared) ||
      (bytesOf(Type) < bytesOf(Compared) && Type->isSignedIntegerType() &&
       mayWrap(Arith, Type, Found->second)))
    return nullptr;
  return changedVariable(Used, Only);
}

Stmt *Walker::copyLoop(const LoopParts &Parts) {
  const size_t FirstOfInit = Model.Bases.size();
  Stmt *Init = walkAll(Parts.Init);
  Uses Used = Uses::in({Parts.Cond, Parts.Inc, Parts.Body});
  isl::set Entry = PathCondition;
  Values Before = State;
  CopiedLoop Copied{.Parent = CurrentLoop, .FirstVarying = Symbols.size()};
  llvm::SaveAndRestore KeepClauses(ReductionClauses);
  applyClauses(Parts, Copied);
  llvm::SaveAndRestore Enter(CurrentLoop,
                             std::optional<unsigned>(Current->Loops.size()));
  Current->Loops.push_back(Copied);
  forget(Used, &Parts);
  Base *Counter = counterOf(Parts, Used);
  if (Counter) {
    const Polynomial Steps =
        valueOf(*Counter, State).Poly - valueOf(*Counter, Before).Poly;
    for (Symbol Which : Symbols.variables(Steps))
      if (Steps == Polynomial::symbol(Which))
        Copied.Iteration = Which;
  }

  llvm::SaveAndRestore Repeat(
      Weight, std::min(Weight * AssumedTripCount, HeaviestWeight));
  const Mark Start = mark();
  clang::Expr *Cond = nullptr;
  if (Parts.Cond && Parts.testsFirst()) {
    const size_t Loads = LoadedFrom.size();
    Test Tested = test(Parts.Cond);
    Cond = Tested.Code;
    PathCondition = PathCondition.intersect(settle(Tested.Known)).coalesce();
    if (!isPureSince(Start) ||
        llvm::count(llvm::drop_begin(LoadedFrom, Loads), Counter) != 1)
      Counter = nullptr;
  }
  isl::set Inside = PathCondition;
  Values AtStart = State;
  Stmt *Body = walkAll(Parts.Body);
  if (PathCondition.get() != Inside.get()) {
    PathCondition = sometimes(Inside);
    State = std::move(AtStart);
    forget(Uses::in(Parts.Body));
  }
  clang::Expr *Inc =
      Parts.Inc && !PathCondition.is_empty() ? discard(Parts.Inc) : nullptr;
  Stmt *Copy = nullptr;
  if (Parts.testsFirst())
    Copy = new (Context)
        ForStmt(Context, nullptr, Cond, nullptr, Inc, Body, At, At, At);
  else
    Copy = new (Context) DoStmt(Body, test(Parts.Cond).Code, At, At, At);

  auto OutlivesIteration = [&](const Base *Object) {
    return Object->Is == Base::Kind::Inner &&
           Object->Number < (Object == Counter ? FirstOfInit : Start.Bases);
  };
  if (Counter && Inc &&
      llvm::none_of(llvm::drop_begin(Written, Start.Writes),
                    OutlivesIteration)) {
    Copied.Copy = cast<ForStmt>(Copy);
    Copied.Counter = Privatized.lookup_or(Counter, Counter);
    Current->Loops[*CurrentLoop] = Copied;
  }

  State = std::move(Before);
  PathCondition = Entry;
  forget(Used, &Parts);
  if (Exits::of(Parts.Body).Return) {
    Active->ReturnsAreExact = false;
    PathCondition = sometimes(Entry);
  }
  return Build.block({Init, Copy});
}

} // namespace accel::extract
