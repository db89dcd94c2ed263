// Finds the local integers that have one value throughout their function.

#include "extract/ast/Definitions.h"

#include "extract/ast/AstQueries.h"

#include "clang/AST/Attr.h"

using namespace clang;

namespace accel::extract {

namespace {
class DefinitionFinder {
public:
  DefinitionFinder(const FunctionDecl &Function, const Uses &Used)
      : Function(Function), Used(Used) {}

  clang::Expr *definitionOf(const VarDecl *Variable);

private:
  bool isPlainLocal(const VarDecl *Variable) const;
  bool isFixed(clang::Expr *Node);

  const FunctionDecl &Function;
  const Uses &Used;
  /// Bounds the search through chains of definitions, and ends any cycle.
  unsigned NodesLeft = 256;
  /// Whether the definition uses a variable that is not a constant.
  bool UsesVariable = false;
};
} // namespace

/// Whether only an assignment to its name can change \p Variable.
bool DefinitionFinder::isPlainLocal(const VarDecl *Variable) const {
  return Variable->hasLocalStorage() && isInteger(Variable->getType()) &&
         !Variable->getType().isVolatileQualified() &&
         Variable->getDeclContext() == &Function &&
         !Variable->hasAttr<BlocksAttr>() && !Used.HasCaptures &&
         !Used.Addressed.contains(Variable);
}

bool DefinitionFinder::isFixed(clang::Expr *Node) {
  Node = bare(Node);
  if (NodesLeft == 0 || !isInteger(Node->getType()))
    return false;
  --NodesLeft;
  if (const VarDecl *Variable = variableOf(Node)) {
    if (Variable->isUsableInConstantExpressions(Function.getASTContext()) ||
        definitionOf(Variable))
      return true;
    UsesVariable = true;
    return isPlainLocal(Variable) && !Used.mayChange(Variable);
  }
  if (auto *Name = dyn_cast<DeclRefExpr>(Node))
    return isa<EnumConstantDecl>(Name->getDecl());
  if (auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(Node))
    return !Size->getTypeOfArgument()->isVariablyModifiedType();
  Operation Made = Operation::of(Node);
  return isa<IntegerLiteral, CharacterLiteral, CXXBoolLiteralExpr, CastExpr,
             UnaryOperator, BinaryOperator, ConditionalOperator>(Node) &&
         !Made.isStep() && !Made.isAssignment() &&
         llvm::all_of(Node->children(), [&](Stmt *Operand) {
           return isFixed(cast<clang::Expr>(Operand));
         });
}

clang::Expr *DefinitionFinder::definitionOf(const VarDecl *Variable) {
  if (!isPlainLocal(Variable) || isa<ParmVarDecl>(Variable))
    return nullptr;
  auto *Definition = const_cast<clang::Expr *>(Variable->getInit());
  auto Changes = Used.Changed.find(Variable);
  const bool IsAssigned = Changes != Used.Changed.end();
  if (IsAssigned) {
    // A single assignment will do: reading the variable before it is undefined.
    Operation Made = Operation::of(Changes->second[0].Whole);
    if (Definition || Changes->second.size() > 1 || Made.Binary != BO_Assign)
      return nullptr;
    Definition = Made.Right;
  }
  const bool Outer = std::exchange(UsesVariable, false);
  // An operand declared in a loop gets a new value in each iteration, while the
  // result may keep an old one. That cannot happen if the result is initialised
  // in the operand's scope and no `goto` skips that.
  const bool IsFixed =
      Definition && isFixed(Definition) &&
      !(UsesVariable &&
        (IsAssigned || holds(Function.getBody(), llvm::IsaPred<LabelStmt>)));
  UsesVariable |= Outer;
  return IsFixed ? Definition : nullptr;
}

clang::Expr *fixedDefinitionOf(const VarDecl *Variable,
                               const FunctionDecl &Function, const Uses &Used) {
  return DefinitionFinder(Function, Used).definitionOf(Variable);
}

} // namespace accel::extract
