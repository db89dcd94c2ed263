// Small syntactic questions about Clang's nodes.

#include "extract/ast/AstQueries.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/DenseSet.h"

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
  if (const EnumDecl *Enum = Type.isNull() ? nullptr : Type->getAsEnumDecl())
    Type = Enum->getIntegerType();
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

ScalarType elementTypeOf(QualType Type, const ASTContext &Context) {
  return Type->isFloat16Type() || Type->isHalfType() ? ScalarType::F16
         : Type->isBFloat16Type() ? ScalarType::BF16
                                  : scalarTypeOf(Type, Context);
}

static bool hasMember(const CXXRecordDecl *Class, StringRef Name) {
  return Class && Class->hasDefinition() &&
         (!Class->lookup(&Class->getASTContext().Idents.get(Name)).empty() ||
          llvm::any_of(Class->bases(), [&](const CXXBaseSpecifier &Base) {
            return hasMember(Base.getType()->getAsCXXRecordDecl(), Name);
          }));
}

std::string accessorFor(QualType Type) {
  const bool IsPointer = Type->isPointerType();
  const CXXRecordDecl *Class =
      (IsPointer ? Type->getPointeeType() : Type)->getAsCXXRecordDecl();
  for (StringRef Method : {"data", "get"})
    if (hasMember(Class, Method))
      return ((IsPointer ? "->" : ".") + Method + "()").str();
  return "";
}

bool holdsType(QualType Type, llvm::function_ref<bool(QualType)> Matches) {
  if (Matches(Type))
    return true;
  if (const ArrayType *Array = Type->getAsArrayTypeUnsafe())
    return holdsType(Array->getElementType(), Matches);
  const RecordDecl *Record = Type->getAsRecordDecl();
  const auto *Class = dyn_cast_or_null<CXXRecordDecl>(Record);
  return (Record && llvm::any_of(Record->fields(),
                                 [&](FieldDecl *Field) {
                                   return holdsType(Field->getType(), Matches);
                                 })) ||
         (Class && llvm::any_of(Class->bases(), [&](const CXXBaseSpecifier &B) {
            return holdsType(B.getType(), Matches);
          }));
}

bool sharesPadding(QualType Type, const ASTContext &Context) {
  return Context.getTypeInfoDataSizeInChars(Type).Width <
         Context.getTypeSizeInChars(Type);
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
      !Cast->getType().isVolatileQualified() &&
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
         llvm::all_of(comparedBy(Call), [](const clang::Expr *Argument) {
           return Argument->getType()->isRealType();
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

SmallVector<Decl *> declaredBy(DeclStmt *Statement) {
  SmallVector<Decl *> All;
  for (Decl *Declared : Statement->decls()) {
    All.push_back(Declared);
    if (auto *Whole = dyn_cast<DecompositionDecl>(Declared))
      for (BindingDecl *Binding : Whole->flat_bindings())
        if (VarDecl *Holder = Binding->getHoldingVar())
          All.push_back(Holder);
  }
  return All;
}

bool isLoop(const Stmt *Node) {
  return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Node);
}

SmallVector<clang::Expr *, 2> operandsOf(QualType Type) {
  SmallVector<clang::Expr *, 2> Operands;
  while (!Type.isNull() && Type->isVariablyModifiedType() &&
         !isa<TypedefType, DecltypeType, DeducedType>(Type)) {
    if (const auto *Of = dyn_cast<TypeOfExprType>(Type)) {
      Operands.push_back(Of->getUnderlyingExpr());
      break;
    }
    if (const auto *Sized = dyn_cast<VariableArrayType>(Type))
      Operands.push_back(Sized->getSizeExpr());
    if (const auto *Array = dyn_cast<ArrayType>(Type))
      Type = Array->getElementType();
    else if (const auto *Atomic = dyn_cast<AtomicType>(Type))
      Type = Atomic->getValueType();
    else if (const auto *Function = dyn_cast<FunctionType>(Type))
      Type = Function->getReturnType();
    else if (QualType Plain =
                 Type->getLocallyUnqualifiedSingleStepDesugaredType();
             Plain.getTypePtr() != Type.getTypePtr())
      Type = Plain;
    else
      Type = Type->getPointeeType();
  }
  llvm::erase(Operands, nullptr);
  return Operands;
}

SmallVector<QualType, 2> typesSpelledBy(Stmt *Node) {
  if (isa<ExplicitCastExpr, CompoundLiteralExpr, VAArgExpr>(Node))
    return {cast<clang::Expr>(Node)->getType()};
  if (auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(Node);
      Size && Size->isArgumentType())
    return {Size->getArgumentType()};
  SmallVector<QualType, 2> Types;
  if (auto *Declaration = dyn_cast<DeclStmt>(Node))
    for (Decl *Member : Declaration->decls()) {
      if (auto *Alias = dyn_cast<TypedefNameDecl>(Member))
        Types.push_back(Alias->getUnderlyingType());
      else if (auto *Declared = dyn_cast<VarDecl>(Member))
        Types.push_back(Declared->getType());
    }
  return Types;
}

SmallVector<Stmt *, 4> childrenOf(Stmt *Node) {
  SmallVector<Stmt *, 4> Children(Node->children());
  // Clang leaves out the lengths behind a pointer, as in `double (*rows)[n]`.
  for (QualType Type : typesSpelledBy(Node))
    for (clang::Expr *Operand : operandsOf(Type))
      if (!llvm::is_contained(Children, Operand))
        Children.push_back(Operand);
  // Its captures do nothing that its body does not show.
  if (auto *Captured = dyn_cast<CapturedStmt>(Node))
    Children = {Captured->getCapturedStmt()};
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
    for (Decl *Declared : declaredBy(Declaration))
      if (!llvm::is_contained(Declaration->decls(), Declared))
        Children.push_back(cast<VarDecl>(Declared)->getInit());
  llvm::erase(Children, nullptr);
  return Children;
}

SmallVector<Stmt *> partsOf(const FunctionDecl &Definition) {
  SmallVector<Stmt *> Parts;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Definition))
    for (const CXXCtorInitializer *Initializer : Constructor->inits())
      Parts.push_back(Initializer->getInit());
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
  for (Stmt *Child : sequenceOf(Switch))
    while (auto *Label = dyn_cast<SwitchCase>(unmarked(Child))) {
      Outermost.insert(Label);
      Child = Label->getSubStmt();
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

const FunctionDecl *calleeOf(const Stmt *Node) {
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(Node))
    return Construct->getConstructor();
  const auto *Call = dyn_cast<CallExpr>(Node);
  return Call ? Call->getDirectCallee() : nullptr;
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
