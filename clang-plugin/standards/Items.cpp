// The items of the standards' clauses, and what a loop does with them.

#include "standards/Items.h"

#include "directives/Clauses.h"
#include "extract/ast/AstBuilder.h"
#include "extract/ast/AstQueries.h"
#include "extract/ast/Liveness.h"
#include "extract/ast/Updates.h"
#include "extract/ast/Uses.h"
#include "standards/Adapter.h"

#include "clang/AST/ExprOpenMP.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenACC.h"

using namespace clang;

namespace accel::standards {

using namespace extract;

/// Whether \p Node is a section, or a subscript of one as in `a[0:n][1]`.
static bool isSection(clang::Expr *Node) {
  Node = Node->IgnoreParenImpCasts();
  auto *Element = dyn_cast<ArraySubscriptExpr>(Node);
  return Element ? isSection(Element->getBase()) : isa<ArraySectionExpr>(Node);
}

/// The type of \p Base as it is written: a parameter may have had a length.
static QualType declaredTypeOf(clang::Expr *Base) {
  auto *Parameter = dyn_cast_if_present<ParmVarDecl>(variableOf(Base));
  return Parameter && Parameter->getOriginalType()->isConstantArrayType()
             ? Parameter->getOriginalType()
             : Base->getType();
}

/// Fills \p Into from \p Node, and returns the type of the section's elements.
static QualType readSection(clang::Expr *Node, Section &Into,
                            const AstBuilder &Build) {
  ASTContext &Context = Build.context();
  Node = Node->IgnoreParenImpCasts();
  if (!isSection(Node)) {
    Into.Base = Node;
    return declaredTypeOf(Node);
  }
  if (auto *Element = dyn_cast<ArraySubscriptExpr>(Node)) {
    QualType Indexed = readSection(Element->getBase(), Into, Build);
    Into.Ranges.push_back({Build.rvalue(Element->getIdx()), Build.integer(1)});
    return elementOf(Context, Indexed);
  }
  auto *Part = cast<ArraySectionExpr>(Node);
  QualType Indexed = readSection(Part->getBase(), Into, Build);
  QualType Element = elementOf(Context, Indexed);
  if (Element.isNull() || Element->isIncompleteType())
    throw Untranslatable{Into.Where, "its elements have no size"};
  Section::Range Range = {Part->getLowerBound()
                              ? Build.rvalue(Part->getLowerBound())
                              : Build.integer(0)};
  if (Part->getLength())
    Range.Length = Build.rvalue(Part->getLength());
  else if (Part->getColonLocFirst().isInvalid())
    Range.Length = Build.integer(1);
  else
    Range.Length = Build.binary(
        BO_Sub,
        Build.binary(BO_Div, Build.sizeOf(Indexed), Build.sizeOf(Element)),
        Range.Start);
  if (Part->isOMPArraySection() && Part->getStride())
    Range.Step = Build.rvalue(Part->getStride());
  Into.Ranges.push_back(Range);
  return Element;
}

Section sectionOf(clang::Expr *Item, ASTContext &Context) {
  Section Read = {.Spelling = spelled(Item, Context),
                  .Where = Item->getBeginLoc()};
  AstBuilder Build(Context, Read.Where);
  QualType Type = readSection(Item, Read, Build);
  const bool IsPointer = Read.Base->getType()->isPointerType();
  if (const ConstantArrayType *Array = Context.getAsConstantArrayType(Type);
      Array && IsPointer && Read.Ranges.empty())
    Read.Ranges.push_back(
        {Build.integer(0), Build.integer(Array->getSExtSize())});
  // `this` stands for its object.
  if (isa<CXXThisExpr>(Read.Base) && Read.Ranges.empty())
    Read.Ranges.push_back({Build.integer(0), Build.integer(1)});
  if (holds(Read.Base, llvm::IsaPred<ArraySectionExpr, OMPArrayShapingExpr>) ||
      Read.Base->getObjectKind() != OK_Ordinary ||
      (Read.Ranges.empty() &&
       (!Read.Base->isLValue() ||
        (Type->isIncompleteType() && !Type->isArrayType()))))
    throw Untranslatable{Read.Where, "'" + Read.Spelling +
                                         "' is not a variable of known size "
                                         "or a section of an array"};
  return Read;
}

VarDecl *wholeVariableOf(const Section &Item) {
  return Item.Ranges.empty() ? variableOf(Item.Base) : nullptr;
}

clang::Expr *truthOf(clang::Expr *Condition, ASTContext &Context) {
  AstBuilder Build(Context, Condition->getBeginLoc());
  return Build.convert(Build.convert(Condition, Context.BoolTy), Context.IntTy);
}

clang::Expr *bothOf(clang::Expr *Left, clang::Expr *Right,
                    ASTContext &Context) {
  if (!Left || !Right)
    return Left ? Left : Right;
  AstBuilder Build(Context, Left->getBeginLoc());
  return Build.choice(Left, Right, Build.integer(0, Context.IntTy));
}

bool isSame(const clang::Expr *Left, const clang::Expr *Right,
            const ASTContext &Context) {
  Left = Left->IgnoreParens();
  Right = Right->IgnoreParens();
  if (Left->getStmtClass() != Right->getStmtClass())
    return false;
  llvm::FoldingSetNodeID First, Second;
  Left->Profile(First, Context, /*Canonical=*/true);
  Right->Profile(Second, Context, /*Canonical=*/true);
  return First == Second;
}

clang::Expr *arrayOf(clang::Expr *Lvalue) {
  Lvalue = Lvalue->IgnoreParenImpCasts();
  if (auto *Element = dyn_cast<ArraySubscriptExpr>(Lvalue)) {
    clang::Expr *Base = Element->getBase()->IgnoreParenImpCasts();
    return Base->getType()->isArrayType() ? arrayOf(Base) : Base;
  }
  if (auto *Field = dyn_cast<MemberExpr>(Lvalue); Field && !Field->isArrow()) {
    clang::Expr *Object = Field->getBase()->IgnoreParenImpCasts();
    return arrayOf(Object) == Object ? Lvalue : arrayOf(Object);
  }
  Operation Made = Operation::of(Lvalue);
  return Made.Unary == UO_Deref ? Made.Left->IgnoreParenImpCasts() : Lvalue;
}

/// Whether \p Child, of \p Parent, is evaluated for its effects alone.
static bool isStatementOf(const Stmt *Child, const Stmt *Parent) {
  if (const auto *If = dyn_cast<IfStmt>(Parent))
    return Child == If->getThen() || Child == If->getElse();
  if (const auto *For = dyn_cast<ForStmt>(Parent))
    return Child == For->getBody();
  if (const auto *While = dyn_cast<WhileStmt>(Parent))
    return Child == While->getBody();
  if (const auto *For = dyn_cast<CXXForRangeStmt>(Parent))
    return Child == For->getBody();
  return isa<CompoundStmt, SwitchCase, LabelStmt, OpenACCAtomicConstruct>(
      Parent);
}

bool onlyAccumulates(Stmt *Code, const Section &Item, Operator Op,
                     const ASTContext &Context) {
  const clang::Expr *Array =
      Item.Ranges.empty() ? arrayOf(Item.Base) : Item.Base;
  auto InClause = [](Operator Found) {
    return Found == Operator::MinNumber   ? Operator::Min
           : Found == Operator::MaxNumber ? Operator::Max
                                          : Found;
  };
  llvm::SmallPtrSet<const Stmt *, 8> Accumulators;
  return !holds(Code, [&](Stmt *Node) {
    for (Stmt *Child : Node->children())
      if (isa_and_present<IfStmt, clang::Expr>(Child) &&
          isStatementOf(Child, Node))
        if (std::optional<UpdateForm> Form = matchUpdate(Child, Context);
            Form && InClause(Form->Op) == Op && !Form->Position)
          for (clang::Expr *Target : Form->Targets)
            Accumulators.insert(arrayOf(Target));
    auto *Mention = dyn_cast<clang::Expr>(Node);
    return Mention && !isa<ParenExpr>(Mention) &&
           !Accumulators.contains(Mention) && isSame(Mention, Array, Context);
  });
}

clang::Expr *mentionOf(const VarDecl *Variable, Stmt *Code) {
  clang::Expr *Found = nullptr;
  holds(Code, [&](Stmt *Node) {
    Found = dyn_cast<DeclRefExpr>(Node);
    if (Found && variableOf(Found) != Variable)
      Found = nullptr;
    return Found != nullptr;
  });
  return Found;
}

Variables freeVariablesOf(Stmt *Code) {
  Variables Named;
  llvm::SmallPtrSet<const Decl *, 8> Declared;
  holds(Code, [&](Stmt *Node) {
    if (auto *Declaration = dyn_cast<DeclStmt>(Node))
      Declared.insert_range(declaredBy(Declaration));
    if (auto *Lambda = dyn_cast<LambdaExpr>(Node))
      Declared.insert_range(Lambda->getCallOperator()->parameters());
    if (auto *Handler = dyn_cast<CXXCatchStmt>(Node))
      Declared.insert(Handler->getExceptionDecl());
    if (auto *Name = dyn_cast<DeclRefExpr>(Node); Name && !Name->isNonOdrUse())
      if (VarDecl *Variable = variableOf(Name))
        Named.insert(Variable);
    return false;
  });
  Named.remove_if(
      [&](VarDecl *Variable) { return Declared.contains(Variable); });
  return Named;
}

Variables changedBy(Stmt *Code) {
  const Uses Used = Uses::in(Code);
  Variables Changed = freeVariablesOf(Code);
  Changed.remove_if([&](VarDecl *Variable) {
    const CXXRecordDecl *Class = Variable->getType()
                                     .getNonReferenceType()
                                     ->getBaseElementTypeUnsafe()
                                     ->getAsCXXRecordDecl();
    return !Used.mayChange(Variable) &&
           !(Class && Class->hasDefinition() && Class->hasMutableFields());
  });
  return Changed;
}

Stmt *&bodyOf(Stmt *Loop) {
  return *std::next(Loop->child_begin(),
                    llvm::range_size(Loop->children()) - 1);
}

/// The first `for` that is \p Node, or one of the statements of its blocks.
static Stmt *firstLoopIn(Stmt *Node) {
  Node = unmarked(Node);
  if (isa<ForStmt, CXXForRangeStmt>(Node))
    return Node;
  if (auto *Block = dyn_cast<CompoundStmt>(Node))
    for (Stmt *Child : Block->body())
      if (Stmt *Loop = firstLoopIn(Child))
        return Loop;
  return nullptr;
}

SmallVector<Stmt *, 4> collapsedWith(Stmt *Loop, unsigned Count) {
  SmallVector<Stmt *, 4> Nest;
  for (Loop = firstLoopIn(Loop); Loop && Nest.size() < Count;
       Loop = firstLoopIn(bodyOf(Loop)))
    Nest.push_back(Loop);
  return Nest;
}

Stmt *innermostOf(ArrayRef<Stmt *> Nest) {
  return *llvm::find_if(Nest, [&](Stmt *Loop) {
    auto *Block = dyn_cast<CompoundStmt>(bodyOf(Loop));
    return Loop == Nest.back() || (Block && Block->size() > 1);
  });
}

VarDecl *outerCounterOf(Stmt *Loop) {
  auto *For = dyn_cast<ForStmt>(Loop);
  auto *Start =
      For ? dyn_cast_if_present<clang::Expr>(For->getInit()) : nullptr;
  Operation Made = Start ? Operation::of(bare(Start)) : Operation();
  return Made.Binary == BO_Assign ? variableOf(Made.Left) : nullptr;
}

void replaceBody(CapturedStmt &Captured, Stmt *Body) {
  // It is stored after the captures, and has no public setter.
  *reinterpret_cast<Stmt **>(Captured.capture_init_end()) = Body;
  Captured.getCapturedDecl()->setBody(Body);
}

bool isTemporary(const VarDecl *Variable, Stmt *Loop) {
  return Variable->getType()->isScalarType() &&
         !Variable->getType().isVolatileQualified() &&
         !Uses::in(Loop).Addressed.contains(Variable) &&
         (Variable == outerCounterOf(Loop) ||
          !isLiveBefore(Variable, bodyOf(Loop)));
}

} // namespace accel::standards
