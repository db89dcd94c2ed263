// Combines a reduction's variable with its operator's identity.

#include "standards/Identities.h"

#include "extract/ast/AstBuilder.h"

using namespace clang;

namespace accel::standards {

namespace {
class IdentityBuilder {
public:
  IdentityBuilder(Operator Op, Extremes Limits, FunctionDecl &Parent,
                  SourceLocation Where)
      : Op(Op), Limits(Limits), Parent(Parent), Context(Parent.getASTContext()),
        Where(Where), Build(Context, Where) {}

  Stmt *forElementsOf(clang::Expr *Lvalue, ArrayRef<Section::Range> Ranges);

private:
  clang::Expr *combined(clang::Expr *Number) const;

  Operator Op;
  Extremes Limits;
  FunctionDecl &Parent;
  ASTContext &Context;
  SourceLocation Where;
  AstBuilder Build;
};
} // namespace

/// Null if that is \p Number itself. It is spelled as an update, since a loop
/// around it may reduce into the same variable.
clang::Expr *IdentityBuilder::combined(clang::Expr *Number) const {
  const QualType Type = Number->getType().getUnqualifiedType();
  if (!Type->isRealType() || Type->isBooleanType())
    return nullptr;
  if (Op == Operator::LogicalAnd || Op == Operator::LogicalOr)
    return BinaryOperator::Create(
        Context, Build.convert(Number, Context.BoolTy),
        Build.convert(Build.integer(Op == Operator::LogicalAnd),
                      Context.BoolTy),
        Op == Operator::LogicalAnd ? BO_LAnd : BO_LOr,
        Context.getLogicalOperationType(), VK_PRValue, OK_Ordinary, Where, {});
  if ((Op != Operator::Min && Op != Operator::Max) ||
      Limits == Extremes::Infinite || !Type->isRealFloatingType())
    return nullptr;
  const bool IsMax = Op == Operator::Max;
  clang::Expr *Identity = FloatingLiteral::Create(
      Context,
      llvm::APFloat::getLargest(Context.getFloatTypeSemantics(Type), IsMax),
      /*isexact=*/true, Type, Where);
  return Build.choice(Build.binary(IsMax ? BO_GT : BO_LT, Number, Identity),
                      Number, Identity);
}

Stmt *IdentityBuilder::forElementsOf(clang::Expr *Lvalue,
                                     ArrayRef<Section::Range> Ranges) {
  const ArrayType *Array = Context.getAsArrayType(Lvalue->getType());
  if (Ranges.empty() && !Array) {
    clang::Expr *Value = combined(Lvalue);
    return Value ? Build.assign(Lvalue, Value) : nullptr;
  }
  const Section::Range Range =
      Ranges.empty()
          ? Section::Range{Build.integer(0),
                           Build.binary(BO_Div, Build.sizeOf(Lvalue->getType()),
                                        Build.sizeOf(Array->getElementType()))}
          : Ranges.consume_front();
  VarDecl *Counter = Build.variable(&Parent, "__accel_element",
                                    Build.int64Type(), Build.integer(0));
  auto Count = [&] { return Build.reference(Counter); };
  Stmt *Body = forElementsOf(
      Build.subscript(Lvalue, Build.binary(BO_Add, Count(), Range.Start)),
      Ranges);
  if (!Body)
    return nullptr;
  return new (Context) ForStmt(
      Context, Build.declare(Counter),
      Build.binary(BO_LT, Count(), Range.Length), /*condVar=*/nullptr,
      Build.assign(Count(), Build.binary(BO_Add, Count(), Build.integer(1))),
      Body, Where, Where, Where);
}

Stmt *combineWithIdentity(const Clauses::Reduction &Reduction, Extremes Limits,
                          FunctionDecl &Parent) {
  const auto &[Op, Item] = Reduction;
  return IdentityBuilder(Op, Limits, Parent, Item.Where)
      .forElementsOf(Item.Base, Item.Ranges);
}

} // namespace accel::standards
