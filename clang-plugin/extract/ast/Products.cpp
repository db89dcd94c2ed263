// Recognises the products that a matrix instruction can compute.

#include "extract/ast/Products.h"

#include "extract/ast/AstQueries.h"

using namespace clang;

namespace accel::extract {

static bool isWord(QualType Type) {
  return Type->isSpecificBuiltinType(BuiltinType::Int) ||
         Type->isSpecificBuiltinType(BuiltinType::UInt);
}

/// \p Node without its casts to `int` and `unsigned`, which keep the low bits.
static clang::Expr *withoutWordCasts(clang::Expr *Node) {
  auto *Cast = dyn_cast<CastExpr>(bare(Node));
  return Cast && Cast->getCastKind() == CK_IntegralCast &&
                 isWord(Cast->getType())
             ? withoutWordCasts(Cast->getSubExpr())
             : bare(Node);
}

/// The lvalue whose value \p Factor has, or null.
static clang::Expr *sourceOf(clang::Expr *Factor, const ASTContext &Context) {
  if (isWord(Factor->getType())) {
    clang::Expr *Byte = withoutWordCasts(Factor);
    return Byte->getType()->isCharType() ? loadedBy(Byte) : nullptr;
  }
  if (isInteger(Factor->getType()))
    return nullptr;
  if (auto *Cast = dyn_cast<CastExpr>(bare(Factor));
      Cast && Cast->getCastKind() == CK_FloatingCast &&
      elementTypeOf(Cast->getType(), Context) == ScalarType::F32 &&
      bytesOf(elementTypeOf(Cast->getSubExpr()->getType(), Context)) == 2)
    return loadedBy(Cast->getSubExpr());
  return loadedBy(Factor);
}

std::pair<clang::Expr *, clang::Expr *>
matchProduct(clang::Expr *Term, const ASTContext &Context) {
  const Operation Product = Operation::of(withoutWordCasts(Term));
  if (Product.Binary != BO_Mul)
    return {};
  auto SourceOf = [&](clang::Expr *Factor) {
    clang::Expr *Source = sourceOf(Factor, Context);
    return Source && !Source->refersToBitField() ? Source : nullptr;
  };
  return {SourceOf(Product.Left), SourceOf(Product.Right)};
}

} // namespace accel::extract
