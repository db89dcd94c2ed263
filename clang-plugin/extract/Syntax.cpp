// What can be told about types and statements without evaluating them.

#include "extract/Syntax.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/Builtins.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace accel::extract {

Location locationOf(SourceLocation Where, const ASTContext &Context) {
  PresumedLoc Site = Context.getSourceManager().getPresumedLoc(Where);
  if (Site.isInvalid())
    return {};
  SmallString<128> File(Site.getFilename());
  Preprocessor::processPathForFileMacro(File, Context.getLangOpts(),
                                        Context.getTargetInfo());
  return {File.str().str(), Site.getLine(), Site.getColumn()};
}

std::string spelled(const clang::Expr *Node, const ASTContext &Context) {
  // A range-for keeps the user's expression in a variable of its own.
  if (const VarDecl *Hidden = variableOf(const_cast<clang::Expr *>(Node));
      Hidden && Hidden->isImplicit() && Hidden->hasInit() &&
      nameOf(Hidden).starts_with("__range"))
    return spelled(Hidden->getInit(), Context);
  constexpr size_t Longest = 60;
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressImplicitBase = true;
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Node->IgnoreParenImpCasts()->printPretty(Out, nullptr, Policy, 0, " ");
  if (Text.size() > Longest)
    Text = Text.substr(0, Text.rfind(' ', Longest)) + " ...";
  return Text;
}

std::string quoted(const clang::Expr *Node, const ASTContext &Context) {
  return "'" + spelled(Node, Context) + "'";
}

std::string nameOf(const VarDecl *Variable) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Variable->printName(Out);
  return Text;
}

bool isInteger(QualType Type) {
  return !Type.isNull() && Type->isIntegralOrEnumerationType() &&
         !Type->isBitIntType() &&
         !Type->isSpecificBuiltinType(BuiltinType::Int128) &&
         !Type->isSpecificBuiltinType(BuiltinType::UInt128);
}

static QualType wrappedPointer(QualType Type) {
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Type->getAsCXXRecordDecl());
  if (!Class || (Class->getName() != "__normal_iterator" &&
                 Class->getName() != "__wrap_iter"))
    return {};
  QualType Wrapped = Class->getTemplateArgs()[0].getAsType();
  return Wrapped->isPointerType() ? Wrapped : QualType();
}

bool isIterator(QualType Type) { return !wrappedPointer(Type).isNull(); }

bool isAddress(QualType Type) {
  return Type->isPointerType() || Type->isNullPtrType() || isIterator(Type);
}

QualType pointeeOf(QualType Type) {
  return (isIterator(Type) ? wrappedPointer(Type) : Type)->getPointeeType();
}

ScalarType scalarTypeOf(QualType Type, const ASTContext &Context) {
  if (Type->isBooleanType())
    return ScalarType::Bool;
  if (Type->isSpecificBuiltinType(BuiltinType::Float))
    return ScalarType::F32;
  if (Type->isSpecificBuiltinType(BuiltinType::Double))
    return ScalarType::F64;
  if (!isInteger(Type))
    return ScalarType::Opaque;
  ScalarType Narrowest = Type->isSignedIntegerOrEnumerationType()
                             ? ScalarType::I8
                             : ScalarType::U8;
  return static_cast<ScalarType>(static_cast<unsigned>(Narrowest) +
                                 llvm::Log2_64(Context.getTypeSize(Type) / 8));
}

clang::Expr *bare(clang::Expr *Node) {
  Node = Node->IgnoreParens();
  if (auto *Full = dyn_cast<FullExpr>(Node))
    return bare(Full->getSubExpr());
  if (auto *Default = dyn_cast<CXXDefaultArgExpr>(Node))
    return bare(Default->getExpr());
  if (auto *Argument = dyn_cast<SubstNonTypeTemplateParmExpr>(Node))
    return bare(Argument->getReplacement());
  if (auto *Rewritten = dyn_cast<CXXRewrittenBinaryOperator>(Node))
    return bare(Rewritten->getSemanticForm());
  if (auto *List = dyn_cast<InitListExpr>(Node);
      List && List->getNumInits() == 1 &&
      (List->isTransparent() || List->getType()->isScalarType()) &&
      List->getType()->getCanonicalTypeUnqualified() ==
          List->getInit(0)->getType()->getCanonicalTypeUnqualified())
    return bare(List->getInit(0));
  if (auto *Cast = dyn_cast<CastExpr>(Node);
      Cast && !Cast->getType()->isVariablyModifiedType() &&
      llvm::is_contained(
          {CK_NoOp, CK_ConstructorConversion, CK_UserDefinedConversion},
          Cast->getCastKind()))
    return bare(Cast->getSubExpr());
  return Node;
}

clang::Expr *loadedBy(clang::Expr *Node) {
  Node = bare(Node);
  if (auto *Cast = dyn_cast<CastExpr>(Node))
    return Cast->getCastKind() == CK_LValueToRValue ? bare(Cast->getSubExpr())
                                                    : nullptr;
  if (auto *Copy = dyn_cast<CXXConstructExpr>(Node);
      Copy && Copy->getConstructor()->isCopyOrMoveConstructor() &&
      Copy->getConstructor()->isTrivial())
    return bare(Copy->getArg(0));
  return Node->isGLValue() ? Node : nullptr;
}

VarDecl *variableOf(clang::Expr *Node) {
  auto *Name = Node ? dyn_cast<DeclRefExpr>(bare(Node)) : nullptr;
  auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  return Variable ? Variable->getCanonicalDecl() : nullptr;
}

ArrayRef<clang::Expr *> comparedBy(CallExpr *Call) {
  if (Call->getNumArgs() == 2)
    return {Call->getArgs(), 2};
  auto *Braces = Call->getNumArgs() == 1
                     ? dyn_cast<CXXStdInitializerListExpr>(Call->getArg(0))
                     : nullptr;
  auto *List =
      Braces ? dyn_cast<InitListExpr>(Braces->getSubExpr()->IgnoreImplicit())
             : nullptr;
  return List ? List->inits() : ArrayRef<clang::Expr *>();
}

bool isMinOrMax(clang::Expr *Node) {
  auto *Call = dyn_cast<CallExpr>(Node);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && Callee->isInStdNamespace() && Callee->getIdentifier() &&
         (Callee->getName() == "min" || Callee->getName() == "max") &&
         !comparedBy(Call).empty() &&
         llvm::all_of(comparedBy(Call), [](const clang::Expr *Each) {
           return Each->getType()->isRealType();
         });
}

Operation Operation::of(clang::Expr *Node) {
  if (auto *Unary = dyn_cast<UnaryOperator>(Node))
    return {Unary->getOpcode(), {}, Unary->getSubExpr()};
  if (auto *Binary = dyn_cast<BinaryOperator>(Node))
    return {{}, Binary->getOpcode(), Binary->getLHS(), Binary->getRHS()};
  auto *Call = dyn_cast<CXXOperatorCallExpr>(Node);
  if (!Call)
    return {};
  OverloadedOperatorKind Kind = Call->getOperator();
  clang::Expr *First = Call->getArg(0);
  const FunctionDecl *Callee = Call->getDirectCallee();
  if (Kind == OO_Equal && Callee && Callee->isTrivial())
    return {{}, BO_Assign, First, Call->getArg(1)};
  if (!isIterator(First->getType()) || Kind == OO_Arrow || Kind == OO_Subscript)
    return {};
  if (Kind == OO_PlusPlus || Kind == OO_MinusMinus || Call->getNumArgs() == 1)
    return {UnaryOperator::getOverloadedOpcode(Kind, Call->getNumArgs() == 2),
            {},
            First};
  return {
      {}, BinaryOperator::getOverloadedOpcode(Kind), First, Call->getArg(1)};
}

bool Operation::isStep() const {
  return Unary && UnaryOperator::isIncrementDecrementOp(*Unary);
}

bool Operation::isAssignment() const {
  return Binary && BinaryOperator::isAssignmentOp(*Binary);
}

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

SmallVector<Decl *> declaredBy(DeclStmt *Statement) {
  SmallVector<Decl *> All;
  for (Decl *Each : Statement->decls()) {
    All.push_back(Each);
    if (auto *Whole = dyn_cast<DecompositionDecl>(Each))
      for (BindingDecl *Binding : Whole->flat_bindings())
        if (VarDecl *Holder = Binding->getHoldingVar())
          All.push_back(Holder);
  }
  return All;
}

bool isLoop(const Stmt *Node) {
  return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Node);
}

SmallVector<Stmt *, 4> childrenOf(Stmt *Node) {
  SmallVector<Stmt *, 4> Children(Node->children());
  if (auto *Captured = dyn_cast<CapturedStmt>(Node))
    Children.push_back(Captured->getCapturedStmt());
  else if (auto *Block = dyn_cast<BlockExpr>(Node))
    Children.push_back(Block->getBody());
  else if (auto *Default = dyn_cast<CXXDefaultArgExpr>(Node))
    Children.push_back(Default->getExpr());
  else if (auto *Default = dyn_cast<CXXDefaultInitExpr>(Node))
    Children.push_back(Default->getExpr());
  else if (auto *Copy = dyn_cast<ArrayInitLoopExpr>(Node))
    Children.push_back(Copy->getCommonExpr()->getSourceExpr());
  else if (auto *List = dyn_cast<InitListExpr>(Node))
    Children.push_back(List->getArrayFiller());
  else if (auto *Declaration = dyn_cast<DeclStmt>(Node))
    for (Decl *Each : declaredBy(Declaration))
      if (!llvm::is_contained(Declaration->decls(), Each))
        Children.push_back(cast<VarDecl>(Each)->getInit());
  llvm::erase(Children, nullptr);
  return Children;
}

SmallVector<Stmt *> partsOf(const FunctionDecl &Definition) {
  SmallVector<Stmt *> Parts;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Definition))
    for (const CXXCtorInitializer *Each : Constructor->inits())
      Parts.push_back(Each->getInit());
  Parts.push_back(Definition.getBody());
  return Parts;
}

Stmt *unmarked(Stmt *Node) {
  if (auto *Attributed = dyn_cast<AttributedStmt>(Node))
    return unmarked(Attributed->getSubStmt());
  auto *Labelled = dyn_cast<LabelStmt>(Node);
  return Labelled ? unmarked(Labelled->getSubStmt()) : Node;
}

SmallVector<Stmt *, 4> sequenceOf(SwitchStmt *Switch) {
  Stmt *Body = Switch->getBody();
  return isa<CompoundStmt>(Body) ? childrenOf(Body)
                                 : SmallVector<Stmt *, 4>{Body};
}

const SwitchCase *nestedLabelOf(SwitchStmt *Switch) {
  llvm::DenseSet<const SwitchCase *> Outermost;
  for (Stmt *Each : sequenceOf(Switch))
    while (auto *Label = dyn_cast<SwitchCase>(unmarked(Each))) {
      Outermost.insert(Label);
      Each = Label->getSubStmt();
    }
  const SwitchCase *Label = Switch->getSwitchCaseList();
  while (Label && Outermost.contains(Label))
    Label = Label->getNextSwitchCase();
  return Label;
}

bool holds(Stmt *Node, llvm::function_ref<bool(Stmt *)> Matches) {
  return Matches(Node) || llvm::any_of(childrenOf(Node), [&](Stmt *Child) {
           return holds(Child, Matches);
         });
}

static const FunctionDecl *calleeOf(const Stmt *Node) {
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(Node))
    return Construct->getConstructor();
  const auto *Call = dyn_cast<CallExpr>(Node);
  return Call ? Call->getDirectCallee() : nullptr;
}

/// \p Node without the calls of std::move and std::forward around it.
static clang::Expr *forwarded(clang::Expr *Node) {
  auto *Call = dyn_cast<CallExpr>(bare(Node));
  return Call && llvm::is_contained({Builtin::BImove, Builtin::BIforward},
                                    Call->getBuiltinCallee())
             ? forwarded(Call->getArg(0))
             : bare(Node);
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
  /// How many finders wait for this one. They ask only about local variables.
  unsigned Depth;
  bool InCallee = false;
  bool IsConditional = false;
  llvm::DenseSet<const Stmt *> Called;
};
} // namespace

/// The variable that \p Lvalue is part of. Visits the rest of it.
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
  for (Stmt *Each : Code)
    Inner.visit(Each);
  return Inner.Found.mayChange(Variable);
}

/// The integer variable that \p Argument is, if \p Call binds a reference to it
/// that is only ever read, as a forwarding constructor's is.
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
  for (auto [Parameter, Each] :
       llvm::zip(llvm::reverse(Callee->parameters()), llvm::reverse(Children)))
    if (Each == Argument && Parameter->getType()->isReferenceType() &&
        !mayChange(Parameter, partsOf(*Callee)))
      return Variable;
  return nullptr;
}

/// A capture by reference lets only the lambda's own code change a variable.
void UseFinder::visitLambda(LambdaExpr *Lambda) {
  UseFinder Inside(nullptr, Depth + 1);
  Inside.visit(Lambda->getBody());
  for (auto [Capture, Initial] :
       llvm::zip(Lambda->captures(), Lambda->capture_inits())) {
    const VarDecl *Variable = variableOf(Initial);
    if (matters(Variable) && !Lambda->isInitCapture(&Capture) &&
        !Lambda->isGenericLambda() && !Inside.Found.mayChange(Variable))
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
  auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(Node);
  return Size && !Size->isArgumentType();
}

void UseFinder::visitCallee(const FunctionDecl *Callee) {
  const FunctionDecl *Definition = nullptr;
  Stmt *Body = Callee ? Callee->getBody(Definition) : nullptr;
  if (!Body || Depth > 0 || !Called.insert(Body).second)
    return;
  llvm::SaveAndRestore Enter(InCallee, true);
  llvm::SaveAndRestore Repeat(IsConditional, true);
  for (Stmt *Each : partsOf(*Definition))
    visit(Each);
}

void UseFinder::visit(Stmt *Node) {
  if (!Node || Node == Skipped)
    return;
  if (auto *Expression = dyn_cast<clang::Expr>(Node);
      Expression && visitExpression(Expression))
    return;
  if (auto *Declaration = dyn_cast<DeclStmt>(Node); Declaration && !InCallee)
    for (Decl *Each : declaredBy(Declaration))
      if (auto *Variable = dyn_cast<VarDecl>(Each);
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
  for (Stmt *Each : Code)
    Finder.visit(Each);
  return std::move(Finder.Found);
}

Exits Exits::of(const Stmt *Node) {
  if (!Node || isa<LambdaExpr>(Node))
    return {};
  Exits Found{dyn_cast<BreakStmt>(Node), dyn_cast<ContinueStmt>(Node),
              dyn_cast<ReturnStmt>(Node)};
  for (const Stmt *Child : Node->children()) {
    Exits Inner = of(Child);
    if (!Found.Break && !isLoop(Node) && !isa<SwitchStmt>(Node))
      Found.Break = Inner.Break;
    if (!Found.Continue && !isLoop(Node))
      Found.Continue = Inner.Continue;
    if (!Found.Return)
      Found.Return = Inner.Return;
  }
  return Found;
}

static unsigned loopDepthOf(const Stmt *Node,
                            llvm::DenseMap<const Stmt *, unsigned> &Bodies) {
  if (!Node)
    return 0;
  unsigned Depth = 0;
  const FunctionDecl *Callee = calleeOf(Node);
  if (const Stmt *Body = Callee ? Callee->getBody() : nullptr) {
    if (Bodies.try_emplace(Body, 0).second)
      Bodies[Body] = loopDepthOf(Body, Bodies);
    Depth = Bodies[Body];
  }
  for (const Stmt *Child : Node->children())
    Depth = std::max(Depth, loopDepthOf(Child, Bodies));
  // `do { ... } while (0)` is only a block.
  const auto *Do = dyn_cast<DoStmt>(Node);
  return Depth +
         (isLoop(Node) && !(Do && isa<IntegerLiteral, CXXBoolLiteralExpr>(
                                      Do->getCond()->IgnoreParenCasts())));
}

unsigned loopDepthOf(const Stmt *Node) {
  llvm::DenseMap<const Stmt *, unsigned> Bodies;
  return loopDepthOf(Node, Bodies);
}

} // namespace accel::extract
