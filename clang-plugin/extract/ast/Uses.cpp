// Which variables some code declares, changes and takes the address of.

#include "extract/ast/Uses.h"

#include "extract/ast/AstQueries.h"

#include "clang/Basic/Builtins.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace accel::extract {

static std::optional<Step> stepOf(const Operation &Made) {
  if (Made.isStep())
    return Step{nullptr, UnaryOperator::isDecrementOp(*Made.Unary)};
  std::optional<Step> Found;
  if (Made.Binary == BO_AddAssign || Made.Binary == BO_SubAssign) {
    Found = {Made.Right, Made.Binary == BO_SubAssign};
  } else if (Made.Binary == BO_Assign) {
    Operation Sum = Operation::of(bare(Made.Right));
    if ((Sum.Binary == BO_Add || Sum.Binary == BO_Sub) &&
        variableOf(loadedBy(Sum.Left)) == variableOf(Made.Left))
      Found = {Sum.Right, Sum.Binary == BO_Sub};
  }
  if (!Found || !isInteger(Found->Amount->getType()))
    return std::nullopt;
  Found->IsConverted =
      Found->Amount->getType()->getCanonicalTypeUnqualified() !=
      Made.Left->getType()->getCanonicalTypeUnqualified();
  return Found;
}

/// \p Node without the calls of std::move and std::forward around it.
static clang::Expr *forwarded(clang::Expr *Node) {
  auto *Call = dyn_cast<CallExpr>(bare(Node));
  return Call && llvm::is_contained({Builtin::BImove, Builtin::BIforward},
                                    Call->getBuiltinCallee())
             ? forwarded(Call->getArg(0))
             : bare(Node);
}

/// Whether the side effects of \p Node's operands never happen.
static bool isUnevaluated(const clang::Expr *Node) {
  const auto *Call = dyn_cast<CallExpr>(Node);
  unsigned ID = Call ? Call->getBuiltinCallee() : 0;
  if (!ID)
    return isa<CXXNoexceptExpr>(Node);
  const ASTContext &Context = Call->getDirectCallee()->getASTContext();
  // Clang folds `__builtin_expect(1, k++)` to 1, and drops the step.
  return ID == Builtin::BI__builtin_assume ||
         Call->isUnevaluatedBuiltinCall(Context) ||
         (Call->isPRValue() && Call->getType()->isRealType() &&
          !Call->isInstantiationDependent() && Call->isEvaluatable(Context));
}

namespace {
class UseFinder {
public:
  explicit UseFinder(const Stmt *Skipped, unsigned Depth = 0)
      : Skipped(Skipped), Depth(Depth) {}
  void visit(Stmt *Node);

  Uses Found;

private:
  DeclRefExpr *rootOf(clang::Expr *Lvalue);
  void visitRead(clang::Expr *Lvalue);
  void visitLambda(LambdaExpr *Lambda);
  bool visitExpression(clang::Expr *Node);
  void visitCallee(const FunctionDecl *Callee);
  bool mayChange(const VarDecl *Variable, ArrayRef<Stmt *> Code) const;
  const VarDecl *onlyReadBy(Stmt *Call, Stmt *Argument) const;
  bool matters(const VarDecl *Variable) const {
    return Variable && (!InCallee || Variable->hasGlobalStorage());
  }

  const Stmt *Skipped;
  /// How many enclosing finders have started this one, to ask about a local
  /// variable.
  unsigned Depth;
  bool InCallee = false;
  bool IsConditional = false;
  llvm::DenseSet<const Stmt *> Called;
};
} // namespace

/// The variable that \p Lvalue is part of, or null. Visits its subscripts.
DeclRefExpr *UseFinder::rootOf(clang::Expr *Lvalue) {
  Lvalue = bare(Lvalue);
  if (auto *Name = dyn_cast<DeclRefExpr>(Lvalue))
    return Name;
  if (auto *Field = dyn_cast<MemberExpr>(Lvalue); Field && !Field->isArrow())
    return rootOf(Field->getBase());
  if (auto *Element = dyn_cast<ArraySubscriptExpr>(Lvalue))
    if (auto *Decay = dyn_cast<CastExpr>(bare(Element->getBase()));
        Decay && Decay->getCastKind() == CK_ArrayToPointerDecay) {
      visit(Element->getIdx());
      return rootOf(Decay->getSubExpr());
    }
  visit(Lvalue);
  return nullptr;
}

void UseFinder::visitRead(clang::Expr *Lvalue) {
  Lvalue = forwarded(Lvalue);
  if (isMinOrMax(Lvalue)) {
    for (clang::Expr *Argument : comparedBy(cast<CallExpr>(Lvalue)))
      visitRead(Argument);
    return;
  }
  auto *Choice = dyn_cast<ConditionalOperator>(Lvalue);
  if (!Choice) {
    rootOf(Lvalue);
    return;
  }
  visit(Choice->getCond());
  llvm::SaveAndRestore Enter(IsConditional, true);
  visitRead(Choice->getTrueExpr());
  visitRead(Choice->getFalseExpr());
}

/// Whether \p Code may change the local \p Variable.
bool UseFinder::mayChange(const VarDecl *Variable,
                          ArrayRef<Stmt *> Code) const {
  UseFinder Inner(nullptr, Depth + 1);
  for (Stmt *Part : Code)
    Inner.visit(Part);
  return Inner.Found.mayChange(Variable);
}

/// If \p Argument is an integer variable that \p Call binds to a reference and
/// only reads, as a forwarding constructor does, that variable.
const VarDecl *UseFinder::onlyReadBy(Stmt *Call, Stmt *Argument) const {
  constexpr unsigned Deepest = 4;
  const FunctionDecl *Callee = calleeOf(Call);
  if (!Callee || Depth >= Deepest)
    return nullptr;
  clang::Expr *Given = forwarded(cast<clang::Expr>(Argument));
  const VarDecl *Variable = variableOf(Given);
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  if (!matters(Variable) || !isInteger(Given->getType()) ||
      !isa_and_present<CompoundStmt>(Callee->getBody(Callee)) ||
      Callee->isImplicit() || Callee->isVariadic() || Callee->isWeak() ||
      (Method && Method->isVirtual()))
    return nullptr;
  // The arguments are the last children, after the callee and any object.
  SmallVector<Stmt *, 4> Children = childrenOf(Call);
  for (auto [Parameter, Child] :
       llvm::zip(llvm::reverse(Callee->parameters()), llvm::reverse(Children)))
    if (Child == Argument && Parameter->getType()->isReferenceType() &&
        !mayChange(Parameter, partsOf(*Callee)))
      return Variable;
  return nullptr;
}

/// A capture by reference exposes a variable only if the lambda's own code may
/// change it.
void UseFinder::visitLambda(LambdaExpr *Lambda) {
  UseFinder Inside(nullptr, Depth + 1);
  Inside.visit(Lambda->getBody());
  for (auto [Capture, Initial] :
       llvm::zip(Lambda->captures(), Lambda->capture_inits())) {
    const VarDecl *Variable = variableOf(Initial);
    // After privatization, the body still names the variable that was copied.
    if (matters(Variable) && !Lambda->isInitCapture(&Capture) &&
        !Lambda->isGenericLambda() && Capture.capturesVariable() &&
        !Inside.Found.mayChange(dyn_cast<VarDecl>(Capture.getCapturedVar())))
      Found.Addressed.insert(Variable);
    else
      visit(Initial);
  }
}

/// Returns whether the children have been dealt with.
bool UseFinder::visitExpression(clang::Expr *Node) {
  Operation Made = Operation::of(Node);
  auto Read = [&](clang::Expr *Operand) { visitRead(Operand); };
  if (Made.isStep() || Made.isAssignment()) {
    DeclRefExpr *Name = rootOf(Made.Left);
    if (VarDecl *Variable = variableOf(Name); matters(Variable))
      Found.Changed[Variable].push_back(
          {Node, Name, stepOf(Made), IsConditional, InCallee});
    if (Made.Right)
      Read(Made.Right);
    return true;
  }
  if (Made.Left && isa<CXXOperatorCallExpr>(Node)) {
    llvm::for_each(cast<CallExpr>(Node)->arguments(), Read);
    return true;
  }
  auto *Cast = dyn_cast<CastExpr>(Node);
  if (Cast && Cast->getCastKind() == CK_ToVoid) {
    Read(Cast->getSubExpr());
    return true;
  }
  if (clang::Expr *Loaded = Node->isPRValue() ? loadedBy(Node) : nullptr) {
    Read(Loaded);
    return true;
  }
  if (VarDecl *Variable = variableOf(Node)) {
    if (matters(Variable)) {
      Found.Addressed.insert(Variable);
      if (!Node->getType().isConstQualified())
        Found.Exposed.insert(Variable);
    }
    return true;
  }
  if (auto *Lambda = dyn_cast<LambdaExpr>(Node)) {
    visitLambda(Lambda);
    return true;
  }
  if (auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(Node)) {
    // `_Alignof` evaluates nothing, and `_Countof` only some arrays.
    llvm::SaveAndRestore Enter(IsConditional,
                               IsConditional || Size->getKind() != UETT_SizeOf);
    if (Size->getTypeOfArgument()->isVariableArrayType())
      for (Stmt *Operand : childrenOf(Size))
        Read(cast<clang::Expr>(Operand));
    return true;
  }
  // Of a `_Generic` or a `__builtin_choose_expr`, only one operand is left.
  if (clang::Expr *Chosen = Node->IgnoreParens(); Chosen != Node) {
    visit(Chosen);
    return true;
  }
  return isUnevaluated(Node);
}

void UseFinder::visitCallee(const FunctionDecl *Callee) {
  const FunctionDecl *Definition = nullptr;
  Stmt *Body = Callee ? Callee->getBody(Definition) : nullptr;
  if (!Body || Depth > 0 || !Called.insert(Body).second)
    return;
  llvm::SaveAndRestore Enter(InCallee, true);
  llvm::SaveAndRestore Repeat(IsConditional, true);
  for (Stmt *Part : partsOf(*Definition))
    visit(Part);
}

void UseFinder::visit(Stmt *Node) {
  if (!Node || Node == Skipped)
    return;
  if (auto *Expression = dyn_cast<clang::Expr>(Node);
      Expression && visitExpression(Expression))
    return;
  if (auto *Declaration = dyn_cast<DeclStmt>(Node); Declaration && !InCallee)
    for (Decl *Declared : declaredBy(Declaration))
      if (auto *Variable = dyn_cast<VarDecl>(Declared);
          Variable && Variable->hasLocalStorage())
        Found.Declared.insert(Variable);
  Found.HasCaptures |= isa<CapturedStmt, BlockExpr>(Node);
  visitCallee(calleeOf(Node));

  auto *Binary = dyn_cast<BinaryOperator>(Node);
  bool Branches = isLoop(Node) || (Binary && Binary->isLogicalOp()) ||
                  isa<IfStmt, SwitchStmt, AbstractConditionalOperator>(Node);
  llvm::SaveAndRestore Enter(IsConditional, IsConditional || Branches);
  for (Stmt *Child : childrenOf(Node))
    if (const VarDecl *Variable = onlyReadBy(Node, Child))
      Found.Addressed.insert(Variable);
    else
      visit(Child);
}

Uses Uses::in(ArrayRef<Stmt *> Code, const Stmt *Skipped) {
  UseFinder Finder(Skipped);
  for (Stmt *Part : Code)
    Finder.visit(Part);
  return std::move(Finder.Found);
}

} // namespace accel::extract
