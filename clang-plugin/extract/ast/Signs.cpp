// Follows a value through operators, local variables and functions' results.

#include "extract/ast/Signs.h"

#include "extract/ast/AstQueries.h"
#include "extract/ast/Uses.h"

#include "clang/AST/Attr.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace clang;

namespace accel::extract {

namespace {
class SignProver {
public:
  explicit SignProver(const ASTContext &Context) : Context(Context) {}

  bool value(clang::Expr *Node);

private:
  bool isSquare(const BinaryOperator &Product) const;
  bool variable(const VarDecl &Variable);
  bool result(CallExpr &Call);

  const ASTContext &Context;
  /// The variables and functions that are being proved, or have been. By
  /// induction over the run, each may rely on itself.
  llvm::SmallPtrSet<const Decl *, 8> Assumed;
};
} // namespace

bool SignProver::isSquare(const BinaryOperator &Product) const {
  llvm::FoldingSetNodeID Left, Right;
  Product.getLHS()->Profile(Left, Context, /*Canonical=*/true);
  Product.getRHS()->Profile(Right, Context, /*Canonical=*/true);
  return Product.getOpcode() == BO_Mul && Left == Right &&
         !Product.HasSideEffects(Context);
}

bool SignProver::variable(const VarDecl &Variable) {
  const auto *Owner = dyn_cast<FunctionDecl>(Variable.getDeclContext());
  if (!Owner || !Owner->getBody() || !Variable.hasLocalStorage() ||
      isa<ParmVarDecl>(Variable) || Variable.hasAttr<BlocksAttr>() ||
      !Variable.getType()->isRealFloatingType())
    return false;
  if (!Assumed.insert(&Variable).second)
    return true;
  const Uses Used = Uses::in(Owner->getBody());
  auto KeepsSign = [&](const Change &Made) {
    auto *Assignment = dyn_cast<BinaryOperator>(Made.Whole);
    return Assignment &&
           llvm::is_contained(
               {BO_Assign, BO_AddAssign, BO_MulAssign, BO_DivAssign},
               Assignment->getOpcode()) &&
           value(Assignment->getRHS());
  };
  auto *Initial = const_cast<clang::Expr *>(Variable.getInit());
  return !Used.HasCaptures && !Used.Exposed.contains(&Variable) &&
         (!Initial || value(Initial)) &&
         llvm::all_of(Used.Changed.lookup(&Variable), KeepsSign);
}

bool SignProver::result(CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || isa<CXXMethodDecl>(Callee))
    return false;
  if (Stmt *Body = Callee->getBody(); Body && !Callee->isInStdNamespace())
    return !Callee->isWeak() &&
           (!Assumed.insert(Callee).second || !holds(Body, [&](Stmt *Node) {
             auto *Return = dyn_cast<ReturnStmt>(Node);
             return Return &&
                    !(Return->getRetValue() && value(Return->getRetValue()));
           }));
  if (!Callee->getIdentifier() ||
      !(Callee->getBuiltinID() || Callee->isInStdNamespace()))
    return false;
  StringRef Name = Callee->getName();
  Name.consume_front("__builtin_");
  Name.consume_back("f");
  return llvm::is_contained({"abs", "fabs", "cabs", "hypot", "exp"}, Name) ||
         (Name == "sqrt" && value(Call.getArg(0)));
}

bool SignProver::value(clang::Expr *Node) {
  Node = bare(Node);
  if (!Node->getType()->isRealFloatingType())
    return false;
  if (llvm::APFloat Constant(0.0); Node->EvaluateAsFloat(Constant, Context))
    return !Constant.isNegative();
  if (auto *Cast = dyn_cast<CastExpr>(Node))
    return llvm::is_contained({CK_LValueToRValue, CK_NoOp, CK_FloatingCast},
                              Cast->getCastKind()) &&
           value(Cast->getSubExpr());
  if (auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(Node))
    return value(Temporary->getSubExpr());
  if (auto *Binary = dyn_cast<BinaryOperator>(Node))
    return isSquare(*Binary) ||
           (llvm::is_contained({BO_Add, BO_Mul, BO_Div}, Binary->getOpcode()) &&
            value(Binary->getLHS()) && value(Binary->getRHS()));
  if (auto *Call = dyn_cast<CallExpr>(Node))
    return result(*Call);
  const VarDecl *Named = variableOf(Node);
  return Named && variable(*Named);
}

bool isMagnitude(clang::Expr *Value, const ASTContext &Context) {
  return SignProver(Context).value(Value);
}

} // namespace accel::extract
