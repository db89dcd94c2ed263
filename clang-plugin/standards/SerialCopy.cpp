// Copies the body of an OpenMP construct into the code around it.

#include "standards/SerialCopy.h"

#include "extract/ast/AstQueries.h"
#include "standards/Adapter.h"

#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cstring>

using namespace clang;

namespace accel::standards {

using namespace extract;

[[noreturn]] static void refuse(const Stmt &Node, const Twine &What) {
  throw Untranslatable{Node.getBeginLoc(), ("it " + What).str()};
}

/// In C, `const int n = 8; float a[n];` has a variable length. The copy of such
/// a declaration, and of each use of it, gets a constant one.
QualType SerialCopier::withFixedLengths(QualType Type, bool IsDeclared) {
  if (!Type->isVariablyModifiedType())
    return Type;
  if (Type->isPointerType() && !IsDeclared)
    return Context.getQualifiedType(Context.getPointerType(withFixedLengths(
                                        Type->getPointeeType(), IsDeclared)),
                                    Type.getQualifiers());
  // A typedef or a `typeof` may share its lengths with arrays outside the copy.
  const auto *Variable = dyn_cast<VariableArrayType>(Type.IgnoreParens());
  const clang::Expr *Length = Variable ? Variable->getSizeExpr() : nullptr;
  clang::Expr::EvalResult Folded;
  if (!Length || !(IsDeclared || FixedLengths.contains(Length)) ||
      !Length->EvaluateAsInt(Folded, Context) ||
      !Folded.Val.getInt().isStrictlyPositive())
    return Type;
  FixedLengths.insert(Length);
  return Context.getConstantArrayType(
      withFixedLengths(Context.getAsArrayType(Type)->getElementType(),
                       IsDeclared),
      Folded.Val.getInt(), nullptr, ArraySizeModifier::Normal, 0);
}

Stmt *SerialCopier::copyName(DeclRefExpr &Name) {
  ValueDecl *Named = Name.getDecl();
  if (isa<OMPCapturedExprDecl>(Named))
    refuse(Name, "has a member in a data-sharing clause");
  if (!isa<VarDecl, BindingDecl>(Named))
    return &Name;
  auto *Variable = Named->getPotentiallyDecomposedVarDecl();
  bool IsCaptured = !Around
                        ? Name.refersToEnclosingVariableOrCapture()
                        : Variable->hasLocalStorage() && !Name.isNonOdrUse() &&
                              (Variable->getDeclContext() != Around ||
                               Variable->isInitCapture());
  if (VarDecl *Own = Copies.lookup(Named)) {
    Named = Own;
    IsCaptured = false;
  }
  auto *Copy = DeclRefExpr::Create(
      Context, {}, {}, Named, IsCaptured, Name.getLocation(),
      withFixedLengths(Name.getType(), /*IsDeclared=*/false),
      Name.getValueKind(), nullptr, nullptr, Name.isNonOdrUse());
  Copy->setObjectKind(Name.getObjectKind());
  return Copy;
}

Stmt *SerialCopier::copyDeclarations(DeclStmt &Statement) {
  SmallVector<Decl *> Declared(Statement.decls());
  for (Decl *&Slot : Declared) {
    auto *Variable = dyn_cast<VarDecl>(Slot);
    if (!Variable)
      continue;
    if (!Variable->hasLocalStorage() || isa<DecompositionDecl>(Variable))
      refuse(Statement, "declares a static variable or structured bindings");
    const QualType Type =
        withFixedLengths(Variable->getType(), /*IsDeclared=*/true);
    if (Type->isVariablyModifiedType())
      refuse(Statement, "declares an array of variable length");
    VarDecl *Copy = Copies[Variable] = VarDecl::Create(
        Context, &Parent, Variable->getBeginLoc(), Variable->getLocation(),
        Variable->getIdentifier(), Type,
        Type == Variable->getType() ? Variable->getTypeSourceInfo()
                                    : Context.getTrivialTypeSourceInfo(Type),
        Variable->getStorageClass());
    Copy->setImplicit(Variable->isImplicit());
    Copy->setConstexpr(Variable->isConstexpr());
    Copy->setInitStyle(Variable->getInitStyle());
    Copy->setIsUsed();
    for (Attr *Attribute : Variable->attrs())
      Copy->addAttr(Attribute);
    if (Variable->hasInit())
      Copy->setInit(copy(Variable->getInit()));
    Slot = Copy;
  }
  return new (Context)
      DeclStmt(DeclGroupRef::Create(Context, Declared.data(), Declared.size()),
               Statement.getBeginLoc(), Statement.getEndLoc());
}

/// A copy of \p Node if it is of one of these classes, which hold their
/// children themselves and have nothing allocated behind them.
template <typename... Classes>
static Stmt *copyBytes(Stmt &Node, const ASTContext &Context) {
  const size_t Bytes = ((isa<Classes>(Node) ? sizeof(Classes) : 0) + ...);
  return Bytes
             ? static_cast<Stmt *>(std::memcpy(
                   Context.Allocate(Bytes), static_cast<void *>(&Node), Bytes))
             : nullptr;
}

Stmt *SerialCopier::copyStatement(Stmt &Node) {
  const SourceLocation Begin = Node.getBeginLoc();
  if (auto *Block = dyn_cast<CompoundStmt>(&Node))
    return CompoundStmt::Create(
        Context, {Block->body_begin(), Block->body_end()},
        Block->getStoredFPFeaturesOrDefault(), Begin, Block->getEndLoc());
  if (auto *If = dyn_cast<IfStmt>(&Node))
    return IfStmt::Create(Context, Begin, If->getStatementKind(), If->getInit(),
                          If->getConditionVariable(), If->getCond(),
                          If->getLParenLoc(), If->getRParenLoc(), If->getThen(),
                          If->getElseLoc(), If->getElse());
  if (auto *While = dyn_cast<WhileStmt>(&Node))
    return WhileStmt::Create(Context, While->getConditionVariable(),
                             While->getCond(), While->getBody(), Begin,
                             While->getLParenLoc(), While->getRParenLoc());
  if (auto *Old = dyn_cast<SwitchStmt>(&Node))
    return SwitchStmt::Create(Context, Old->getInit(),
                              Old->getConditionVariable(), Old->getCond(),
                              Old->getLParenLoc(), Old->getRParenLoc());
  if (auto *Label = dyn_cast<SwitchCase>(&Node)) {
    auto *Case = dyn_cast<CaseStmt>(Label);
    SwitchCase *Copy = new (Context) DefaultStmt(Begin, Begin, nullptr);
    if (Case)
      Copy = CaseStmt::Create(Context, Case->getLHS(), Case->getRHS(), Begin,
                              Case->getEllipsisLoc(), Case->getColonLoc());
    Switch->addSwitchCase(Copy);
    return Copy;
  }
  if (auto *Attributed = dyn_cast<AttributedStmt>(&Node))
    return AttributedStmt::Create(Context, Begin, Attributed->getAttrs(),
                                  Attributed->getSubStmt());
  if (auto *Jump = dyn_cast<LoopControlStmt>(&Node);
      Jump && Jump->hasLabelTarget())
    return nullptr;
  return copyBytes<ForStmt, CXXForRangeStmt, DoStmt, BreakStmt, ContinueStmt,
                   NullStmt>(Node, Context);
}

Stmt *SerialCopier::copyCall(clang::Expr &Node) {
  if (auto *Made = dyn_cast<CXXConstructExpr>(&Node))
    return CXXConstructExpr::Create(
        Context, Made->getType(), Made->getLocation(), Made->getConstructor(),
        Made->isElidable(), {Made->getArgs(), Made->getNumArgs()},
        Made->hadMultipleCandidates(), Made->isListInitialization(),
        Made->isStdInitListInitialization(), Made->requiresZeroInitialization(),
        Made->getConstructionKind(), Made->getParenOrBraceRange());
  auto &Call = cast<CallExpr>(Node);
  const ArrayRef Arguments(Call.getArgs(), Call.getNumArgs());
  if (auto *Operator = dyn_cast<CXXOperatorCallExpr>(&Call))
    return CXXOperatorCallExpr::Create(
        Context, Operator->getOperator(), Call.getCallee(), Arguments,
        Call.getType(), Call.getValueKind(), Operator->getOperatorLoc(),
        Call.getFPFeatures());
  if (isa<CXXMemberCallExpr>(Call))
    return CXXMemberCallExpr::Create(Context, Call.getCallee(), Arguments,
                                     Call.getType(), Call.getValueKind(),
                                     Call.getRParenLoc(), Call.getFPFeatures());
  return CallExpr::Create(Context, Call.getCallee(), Arguments, Call.getType(),
                          Call.getValueKind(), Call.getRParenLoc(),
                          Call.getFPFeatures());
}

/// Every explicit cast but `dynamic_cast` compiles like one in C's spelling.
Stmt *SerialCopier::copyCast(CastExpr &Cast) {
  const CXXCastPath Path(Cast.path_begin(), Cast.path_end());
  auto *Explicit = dyn_cast<ExplicitCastExpr>(&Cast);
  if (!Explicit)
    return ImplicitCastExpr::Create(Context, Cast.getType(), Cast.getCastKind(),
                                    Cast.getSubExpr(), &Path,
                                    Cast.getValueKind(), Cast.getFPFeatures());
  if (isa<CXXDynamicCastExpr, BuiltinBitCastExpr>(Cast))
    return nullptr;
  return CStyleCastExpr::Create(
      Context, Cast.getType(), Cast.getValueKind(), Cast.getCastKind(),
      Cast.getSubExpr(), &Path, Cast.getFPFeatures(),
      Explicit->getTypeInfoAsWritten(), Cast.getBeginLoc(), Cast.getBeginLoc());
}

/// A node like \p Node, with room for its children, or null.
Stmt *SerialCopier::copyNode(Stmt &Node) {
  auto *Old = dyn_cast<clang::Expr>(&Node);
  if (!Old)
    return copyStatement(Node);
  const QualType Type = Old->getType();
  const ExprValueKind Value = Old->getValueKind();
  const ExprObjectKind Object = Old->getObjectKind();
  if (isa<CallExpr, CXXConstructExpr>(Old))
    return copyCall(*Old);
  if (auto *Cast = dyn_cast<CastExpr>(Old))
    return copyCast(*Cast);
  if (auto *Unary = dyn_cast<UnaryOperator>(Old))
    return UnaryOperator::Create(Context, Unary->getSubExpr(),
                                 Unary->getOpcode(), Type, Value, Object,
                                 Unary->getOperatorLoc(), Unary->canOverflow(),
                                 Unary->getFPOptionsOverride());
  if (auto *Compound = dyn_cast<CompoundAssignOperator>(Old))
    return CompoundAssignOperator::Create(
        Context, Compound->getLHS(), Compound->getRHS(), Compound->getOpcode(),
        Type, Value, Object, Compound->getOperatorLoc(),
        Compound->getFPFeatures(), Compound->getComputationLHSType(),
        Compound->getComputationResultType());
  if (auto *Binary = dyn_cast<BinaryOperator>(Old))
    return BinaryOperator::Create(
        Context, Binary->getLHS(), Binary->getRHS(), Binary->getOpcode(), Type,
        Value, Object, Binary->getOperatorLoc(), Binary->getFPFeatures());
  if (auto *Member = dyn_cast<MemberExpr>(Old))
    return MemberExpr::Create(
        Context, Member->getBase(), Member->isArrow(), Member->getOperatorLoc(),
        Member->getQualifierLoc(), {}, Member->getMemberDecl(),
        Member->getFoundDecl(), Member->getMemberNameInfo(), nullptr, Type,
        Value, Object, Member->isNonOdrUse());
  if (auto *Full = dyn_cast<ExprWithCleanups>(Old))
    return Full->getNumObjects()
               ? nullptr
               : ExprWithCleanups::Create(Context, Full->getSubExpr(),
                                          Full->cleanupsHaveSideEffects(), {});
  if (auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(Old)) {
    auto *Copy = new (Context) MaterializeTemporaryExpr(
        Type, Temporary->getSubExpr(), Temporary->isBoundToLvalueReference());
    Copy->setExtendingDecl(Copies.lookup(Temporary->getExtendingDecl()),
                           Temporary->getManglingNumber());
    return Copy;
  }
  if (auto *List = dyn_cast<InitListExpr>(Old)) {
    auto *Copy = new (Context) InitListExpr(Context, List->getBeginLoc(),
                                            List->inits(), List->getEndLoc());
    Copy->setType(Type);
    Copy->setValueKind(Value);
    if (FieldDecl *Field = List->getInitializedFieldInUnion())
      Copy->setInitializedFieldInUnion(Field);
    if (List->hasArrayFiller())
      Copy->setArrayFiller(List->getArrayFiller());
    return Copy;
  }
  return copyBytes<ParenExpr, ArraySubscriptExpr, ArraySectionExpr,
                   ConditionalOperator, UnaryExprOrTypeTraitExpr, StmtExpr,
                   CompoundLiteralExpr, CXXBindTemporaryExpr, CXXThrowExpr,
                   CXXRewrittenBinaryOperator, CXXStdInitializerListExpr>(
      Node, Context);
}

/// Whether \p Node spells out an array's length, which is part of a type that
/// the copy would share.
static bool spellsVariableLength(Stmt &Node) {
  if (auto *Declaration = dyn_cast<DeclStmt>(&Node))
    return llvm::any_of(Declaration->decls(), [](Decl *Declared) {
      auto *Alias = dyn_cast<TypedefNameDecl>(Declared);
      return Alias && Alias->getUnderlyingType()->isVariablyModifiedType();
    });
  auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(&Node);
  if (Size && Size->isArgumentType())
    return Size->getArgumentType()->isVariablyModifiedType();
  return isa<ExplicitCastExpr, CompoundLiteralExpr>(Node) &&
         cast<clang::Expr>(Node).getType()->isVariablyModifiedType();
}

Stmt *SerialCopier::copy(Stmt *Node) {
  if (!Node || isa<ConstantExpr>(Node))
    return Node;
  if (spellsVariableLength(*Node))
    refuse(*Node, "declares an array of variable length");
  if (auto *Directive = dyn_cast<OMPExecutableDirective>(Node))
    return CopyDirective(*Directive);
  if (auto *Name = dyn_cast<DeclRefExpr>(Node))
    return copyName(*Name);
  if (auto *Declaration = dyn_cast<DeclStmt>(Node))
    return copyDeclarations(*Declaration);
  if (auto *Generic = dyn_cast<GenericSelectionExpr>(Node))
    return copy(Generic->getResultExpr());

  Stmt *Copy = copyNode(*Node);
  if (!Copy) {
    auto IsOwn = [](Stmt *Part) {
      auto *Name = dyn_cast<DeclRefExpr>(Part);
      return Name && isa<VarDecl, BindingDecl>(Name->getDecl());
    };
    auto *Lambda = dyn_cast<LambdaExpr>(Node);
    if (Lambda ? Lambda->capture_size() == 0
               : isa<clang::Expr>(Node) &&
                     (isa<CXXDefaultArgExpr>(Node) || !holds(Node, IsOwn)))
      return Node;
    refuse(*Node, Lambda ? "has a lambda that captures"
                  : isa<clang::Expr>(Node)
                      ? "has an expression that accel cannot copy"
                      : "has a label, a 'try' or inline assembly");
  }
  if (auto *Value = dyn_cast<clang::Expr>(Copy))
    Value->setType(withFixedLengths(Value->getType(), /*IsDeclared=*/false));
  llvm::SaveAndRestore Enter(
      Switch, isa<SwitchStmt>(Copy) ? cast<SwitchStmt>(Copy) : Switch);
  for (auto [Slot, Child] : llvm::zip_equal(Copy->children(), Node->children()))
    Slot = copy(Child);
  return Copy;
}

} // namespace accel::standards
