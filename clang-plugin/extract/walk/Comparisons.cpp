// Walks conditions: comparisons, logical operators and `?:`. Each gives the set
// of instances in which it is true, or an unknown one if that depends on data.

#include "extract/walk/Walker.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace accel::extract {

Walker::Test Walker::comparison(clang::Expr *Node, const Operation &Made) {
  Term Left = value(Made.Left);
  Term Right = value(Made.Right);
  QualType Type = Made.Left->getType();
  if (isAddress(Type)) {
    std::tie(Left, Right) = comparable(Left, Right);
    Type = Build.int64Type();
  }
  addCost(1);
  auto *Original = dyn_cast<BinaryOperator>(Node);
  Test Result{BinaryOperator::Create(
      Context, Left.Code, Right.Code, *Made.Binary, Node->getType(), VK_PRValue,
      OK_Ordinary, At,
      Original ? Original->getFPFeatures() : FPOptionsOverride())};
  if (isInteger(Type))
    Result.Known = Arith.compare(*Made.Binary, Left.Known, Right.Known, Type);
  else if (std::optional<Value> Fixed = invariant(Node))
    Result.Known = {Symbols.atLeast(Fixed->Poly, 1)};
  else
    Result.Known = Arith.unknownCondition();
  return Result;
}

Walker::Test Walker::logical(clang::Expr *Node, const Operation &Made) {
  bool IsAnd = Made.Binary == BO_LAnd;
  Test Left = test(Made.Left);
  isl::set LeftTrue = settle(Left.Known);
  isl::set RightTrue = Symbols.none();
  clang::Expr *Right = Build.integer(0);
  auto Evaluate = [&] {
    if (PathCondition.is_empty())
      return;
    Test Tested = test(Made.Right);
    Right = Tested.Code;
    RightTrue = settle(Tested.Known);
  };
  branch(IsAnd ? LeftTrue : Symbols.all().subtract(LeftTrue), Evaluate, [] {});
  return {BinaryOperator::Create(Context, Left.Code, Right, *Made.Binary,
                                 Node->getType(), VK_PRValue, OK_Ordinary, At,
                                 {}),
          Arith.simplified({IsAnd ? LeftTrue.intersect(RightTrue)
                                  : LeftTrue.unite(RightTrue)})};
}

Walker::Test Walker::test(clang::Expr *Node) {
  Node = bare(Node);
  Nested Enter(*this, Node);
  llvm::SaveAndRestore<const clang::Expr *> Describe(Arith.Subject, Node);
  if (auto *Cast = dyn_cast<CastExpr>(Node);
      Cast && (Cast->getCastKind() == CK_IntegralToBoolean ||
               Cast->getCastKind() == CK_PointerToBoolean))
    return test(Cast->getSubExpr());
  Operation Made = Operation::of(Node);
  if (Made.Binary && BinaryOperator::isLogicalOp(*Made.Binary))
    return logical(Node, Made);
  if (Made.Binary && BinaryOperator::isComparisonOp(*Made.Binary))
    return comparison(Node, Made);
  if (Made.Unary == UO_LNot) {
    Test Result = test(Made.Left);
    Result.Code =
        UnaryOperator::Create(Context, Result.Code, UO_LNot, Node->getType(),
                              VK_PRValue, OK_Ordinary, At, false, {});
    Result.Known.True = Symbols.all().subtract(Result.Known.True);
    return Result;
  }
  Term Operand = value(Node);
  QualType Type = Node->getType();
  if (isAddress(Type)) {
    Operand =
        comparable(Operand, {Build.integer(0), {.Object = &nullBase()}}).first;
    Type = Build.int64Type();
  }
  return {Operand.Code, isInteger(Type) ? Arith.isTrue(Operand.Known, Type)
                                        : Arith.unknownCondition()};
}

Walker::Term Walker::fromTest(const Test &Tested, QualType Type) {
  return {Build.convert(Build.convert(Tested.Code, Context.BoolTy), Type),
          Arith.select(Tested.Known, {.Poly = 1}, {}, Type)};
}

/// Walks `c ? a : b`. \p Side walks one arm, as a value or as an address.
Walker::Term Walker::conditional(ConditionalOperator *Choice, QualType Type,
                                 llvm::function_ref<Term(clang::Expr *)> Side) {
  Test Tested = test(Choice->getCond());
  isl::set True = settle(Tested.Known);
  std::optional<Term> Then;
  std::optional<Term> Else;
  auto Take = [&](std::optional<Term> &Into, clang::Expr *Node) {
    if (!PathCondition.is_empty())
      Into = Type->isVoidType() ? Term{discard(Node)} : Side(Node);
  };
  branch(
      True, [&] { Take(Then, Choice->getTrueExpr()); },
      [&] { Take(Else, Choice->getFalseExpr()); });
  if (!Then || !Else) {
    Term Only = Then ? *Then : Else ? *Else : Side(Choice->getTrueExpr());
    Only.Code = Build.sequence(Tested.Code, Only.Code);
    return Only;
  }
  addCost(1);
  Term Result{Build.choice(Tested.Code, Then->Code, Else->Code)};
  if (isInteger(Type) || isAddress(Type))
    Result.Known = choose(True, Then->Known, Else->Known, Type);
  if (isAddress(Type) && !Result.Known.Object)
    refuse(quote(Choice) + " chooses between two arrays; choose before the "
                           "region, or between their elements");
  return Result;
}

} // namespace accel::extract
