// Synthesis of small pieces of well-typed AST, for C and C++ alike.

#include "extract/ast/AstBuilder.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"

namespace accel {

using clang::QualType;
using llvm::ArrayRef;
using llvm::StringRef;

QualType AstBuilder::int64Type() const {
  return Context.getIntTypeForBitwidth(64, /*Signed=*/true);
}

QualType AstBuilder::pointerTo(QualType Pointee) const {
  return Context.getPointerType(Pointee);
}

QualType AstBuilder::arrayOf(QualType Element, uint64_t Length) const {
  return Context.getConstantArrayType(Element, llvm::APInt(64, Length), nullptr,
                                      clang::ArraySizeModifier::Normal, 0);
}

QualType AstBuilder::alignedTo(QualType Type,
                               clang::CharUnits Alignment) const {
  auto *Alias =
      clang::TypedefDecl::Create(Context, Context.getTranslationUnitDecl(),
                                 Where, Where, &Context.Idents.get("unaligned"),
                                 Context.getTrivialTypeSourceInfo(Type, Where));
  Alias->addAttr(clang::AlignedAttr::CreateImplicit(
      Context, /*IsAlignmentExpr=*/true, integer(Alignment.getQuantity())));
  return Context.getTypeDeclType(static_cast<clang::TypeDecl *>(Alias));
}

StringRef AstBuilder::freshName(StringRef Stem) const {
  // Each new name grows the identifier table, so its size never repeats.
  return Context.Idents
      .get(("__accel_" + Stem + "_" + llvm::Twine(Context.Idents.size())).str())
      .getName();
}

clang::FunctionDecl *AstBuilder::function(clang::DeclContext *Owner,
                                          StringRef Name, QualType Result,
                                          ArrayRef<QualType> Parameters,
                                          bool Variadic,
                                          clang::StorageClass Storage) const {
  clang::FunctionProtoType::ExtProtoInfo Info;
  Info.Variadic = Variadic;
  QualType Type = Context.getFunctionType(Result, Parameters, Info);
  auto *Function = clang::FunctionDecl::Create(
      Context, Owner, Where, Where, &Context.Idents.get(Name), Type,
      Context.getTrivialTypeSourceInfo(Type, Where), Storage);
  llvm::SmallVector<clang::ParmVarDecl *> Declared;
  for (QualType Parameter : Parameters) {
    Declared.push_back(clang::ParmVarDecl::Create(
        Context, Function, Where, Where, nullptr, Parameter,
        Context.getTrivialTypeSourceInfo(Parameter, Where), clang::SC_None,
        nullptr));
    Declared.back()->setScopeInfo(0, Declared.size() - 1);
  }
  Function->setParams(Declared);
  Function->setImplicit();
  Function->addAttr(clang::NoThrowAttr::CreateImplicit(Context));
  return Function;
}

clang::FunctionDecl *AstBuilder::externalFunction(StringRef Name,
                                                  QualType Result,
                                                  ArrayRef<QualType> Parameters,
                                                  bool Variadic) const {
  clang::DeclContext *Owner = Context.getTranslationUnitDecl();
  if (Context.getLangOpts().CPlusPlus)
    Owner = clang::LinkageSpecDecl::Create(Context, Owner, Where, Where,
                                           clang::LinkageSpecLanguageIDs::C,
                                           /*HasBraces=*/true);
  return function(Owner, Name, Result, Parameters, Variadic, clang::SC_Extern);
}

clang::FunctionDecl *
AstBuilder::internalFunction(StringRef Name, QualType Result,
                             ArrayRef<QualType> Parameters) const {
  return function(Context.getTranslationUnitDecl(), Name, Result, Parameters,
                  /*Variadic=*/false, clang::SC_Static);
}

clang::VarDecl *AstBuilder::variable(clang::DeclContext *Owner, StringRef Name,
                                     QualType Type,
                                     clang::Expr *Initial) const {
  auto *Variable = clang::VarDecl::Create(
      Context, Owner, Where, Where, &Context.Idents.get(Name), Type,
      Context.getTrivialTypeSourceInfo(Type, Where), clang::SC_None);
  Variable->setImplicit();
  Variable->setIsUsed();
  if (Initial)
    Variable->setInit(llvm::isa<clang::InitListExpr>(Initial)
                          ? Initial
                          : convert(Initial, Type));
  return Variable;
}

void AstBuilder::setCleanup(clang::VarDecl *Variable,
                            clang::FunctionDecl *Cleanup) const {
  Variable->addAttr(
      clang::CleanupAttr::CreateImplicit(Context, Cleanup, Where));
}

clang::Expr *AstBuilder::integer(int64_t Value, QualType Type) const {
  clang::Expr *Literal = clang::IntegerLiteral::Create(
      Context, llvm::APInt(64, Value, /*isSigned=*/true), int64Type(), Where);
  return Type.isNull() ? Literal : convert(Literal, Type);
}

clang::Expr *AstBuilder::string(StringRef Text) const {
  QualType Type =
      Context.getStringLiteralArrayType(Context.CharTy, Text.size());
  return convert(clang::StringLiteral::Create(
                     Context, Text, clang::StringLiteralKind::Ordinary,
                     /*Pascal=*/false, Type, Where),
                 pointerTo(Context.CharTy.withConst()));
}

clang::Expr *AstBuilder::null(QualType Pointer) const {
  return cast(integer(0), Pointer, clang::CK_NullToPointer);
}

clang::Expr *AstBuilder::list(QualType Type,
                              ArrayRef<clang::Expr *> Elements) const {
  const clang::ConstantArrayType *Array = Context.getAsConstantArrayType(Type);
  QualType Element = Array->getElementType();
  llvm::SmallVector<clang::Expr *> Converted;
  for (clang::Expr *Given : Elements)
    Converted.push_back(convert(Given, Element));
  auto *List =
      new (Context) clang::InitListExpr(Context, Where, Converted, Where);
  List->setType(Type);
  if (Elements.size() < Array->getZExtSize())
    List->setArrayFiller(new (Context) clang::ImplicitValueInitExpr(Element));
  return List;
}

clang::Expr *AstBuilder::reference(clang::ValueDecl *Named) const {
  bool IsValue =
      llvm::isa<clang::FunctionDecl>(Named) && !Context.getLangOpts().CPlusPlus;
  return clang::DeclRefExpr::Create(
      Context, {}, {}, Named, /*RefersToEnclosingVariableOrCapture=*/false,
      Where, Named->getType().getNonReferenceType(),
      IsValue ? clang::VK_PRValue : clang::VK_LValue);
}

clang::Expr *AstBuilder::cast(clang::Expr *Operand, QualType To,
                              clang::CastKind Kind) const {
  // After an implicit cast, a `void *` would keep its alignment of 1.
  if (Kind == clang::CK_BitCast)
    return clang::CStyleCastExpr::Create(
        Context, To, clang::VK_PRValue, Kind, Operand, nullptr, {},
        Context.getTrivialTypeSourceInfo(To), Where, Where);
  return clang::ImplicitCastExpr::Create(Context, To, Kind, Operand, nullptr,
                                         clang::VK_PRValue, {});
}

clang::Expr *AstBuilder::rvalue(clang::Expr *Operand) const {
  QualType Type = Operand->getType();
  if (Type->isFunctionType())
    return cast(Operand, pointerTo(Type), clang::CK_FunctionToPointerDecay);
  if (Type->isArrayType())
    return cast(Operand, Context.getArrayDecayedType(Type),
                clang::CK_ArrayToPointerDecay);
  if (Operand->isGLValue())
    return cast(Operand, Type.getUnqualifiedType(), clang::CK_LValueToRValue);
  return Operand;
}

static clang::CastKind conversionKind(QualType From, QualType To) {
  if (To->isVoidType())
    return clang::CK_ToVoid;
  if (From->isAnyComplexType())
    return From->isComplexType() ? clang::CK_FloatingComplexToBoolean
                                 : clang::CK_IntegralComplexToBoolean;
  if (From->isPointerType())
    return To->isPointerType()   ? clang::CK_BitCast
           : To->isBooleanType() ? clang::CK_PointerToBoolean
                                 : clang::CK_PointerToIntegral;
  if (From->isRealFloatingType())
    return To->isRealFloatingType() ? clang::CK_FloatingCast
           : To->isBooleanType()    ? clang::CK_FloatingToBoolean
                                    : clang::CK_FloatingToIntegral;
  return To->isPointerType()        ? clang::CK_IntegralToPointer
         : To->isRealFloatingType() ? clang::CK_IntegralToFloating
         : To->isBooleanType()      ? clang::CK_IntegralToBoolean
                                    : clang::CK_IntegralCast;
}

clang::Expr *AstBuilder::convert(clang::Expr *Operand, QualType To) const {
  Operand = rvalue(Operand);
  QualType From = Operand->getType();
  if (Context.hasSameUnqualifiedType(From, To))
    return Operand;
  return cast(Operand, To.getUnqualifiedType(), conversionKind(From, To));
}

clang::Expr *AstBuilder::addressOf(clang::Expr *Lvalue) const {
  return clang::UnaryOperator::Create(
      Context, Lvalue, clang::UO_AddrOf, pointerTo(Lvalue->getType()),
      clang::VK_PRValue, clang::OK_Ordinary, Where, false, {});
}

clang::Expr *AstBuilder::dereference(clang::Expr *Pointer) const {
  Pointer = rvalue(Pointer);
  return clang::UnaryOperator::Create(
      Context, Pointer, clang::UO_Deref, Pointer->getType()->getPointeeType(),
      clang::VK_LValue, clang::OK_Ordinary, Where, false, {});
}

clang::Expr *AstBuilder::subscript(clang::Expr *Base,
                                   clang::Expr *Index) const {
  Base = rvalue(Base);
  return new (Context) clang::ArraySubscriptExpr(
      Base, rvalue(Index), Base->getType()->getPointeeType(), clang::VK_LValue,
      clang::OK_Ordinary, Where);
}

clang::Expr *AstBuilder::binary(clang::BinaryOperatorKind Operation,
                                clang::Expr *Left, clang::Expr *Right) const {
  Left = rvalue(Left);
  QualType Type = Left->getType();
  Right = convert(Right, Type->isPointerType() ? int64Type() : Type);
  if (clang::BinaryOperator::isComparisonOp(Operation))
    Type = Context.getLogicalOperationType();
  return clang::BinaryOperator::Create(Context, Left, Right, Operation, Type,
                                       clang::VK_PRValue, clang::OK_Ordinary,
                                       Where, {});
}

clang::Expr *AstBuilder::assign(clang::Expr *Lvalue, clang::Expr *Value) const {
  QualType Type = Lvalue->getType().getUnqualifiedType();
  return clang::BinaryOperator::Create(
      Context, Lvalue, Type->isArrayType() ? Value : convert(Value, Type),
      clang::BO_Assign, Type,
      Context.getLangOpts().CPlusPlus ? clang::VK_LValue : clang::VK_PRValue,
      clang::OK_Ordinary, Where, {});
}

clang::Expr *AstBuilder::sequence(clang::Expr *First,
                                  clang::Expr *Second) const {
  Second = rvalue(Second);
  return clang::BinaryOperator::Create(Context, First, Second, clang::BO_Comma,
                                       Second->getType(), clang::VK_PRValue,
                                       clang::OK_Ordinary, Where, {});
}

clang::Expr *AstBuilder::choice(clang::Expr *Condition, clang::Expr *Then,
                                clang::Expr *Else) const {
  Then = rvalue(Then);
  return new (Context) clang::ConditionalOperator(
      rvalue(Condition), Where, Then, Where, rvalue(Else), Then->getType(),
      clang::VK_PRValue, clang::OK_Ordinary);
}

clang::Expr *AstBuilder::after(clang::Stmt *First, clang::Expr *Second) const {
  Second = rvalue(Second);
  return new (Context) clang::StmtExpr(block({First, Second}),
                                       Second->getType(), Where, Where, 0);
}

clang::Expr *AstBuilder::nothing() const {
  return convert(integer(0), Context.VoidTy);
}

clang::Expr *AstBuilder::sizeOf(QualType Type) const {
  return convert(new (Context) clang::UnaryExprOrTypeTraitExpr(
                     clang::UETT_SizeOf,
                     Context.getTrivialTypeSourceInfo(Type, Where),
                     Context.getSizeType(), Where, Where),
                 int64Type());
}

clang::Expr *AstBuilder::call(clang::FunctionDecl *Callee,
                              ArrayRef<clang::Expr *> Arguments) const {
  llvm::SmallVector<clang::Expr *> Converted;
  for (auto [Index, Argument] : llvm::enumerate(Arguments))
    Converted.push_back(
        Index < Callee->getNumParams()
            ? convert(Argument, Callee->getParamDecl(Index)->getType())
            : rvalue(Argument));
  return clang::CallExpr::Create(Context, rvalue(reference(Callee)), Converted,
                                 Callee->getReturnType(), clang::VK_PRValue,
                                 Where, {});
}

clang::Expr *AstBuilder::callExternal(StringRef Name, QualType Result,
                                      ArrayRef<clang::Expr *> Arguments) const {
  llvm::SmallVector<QualType> Types;
  for (clang::Expr *Argument : Arguments)
    Types.push_back(rvalue(Argument)->getType());
  return call(externalFunction(Name, Result, Types), Arguments);
}

clang::Expr *AstBuilder::bitsOf(clang::Expr *Scalar) const {
  return Scalar->getType()->isRealFloatingType()
             ? cast(convert(Scalar, Context.DoubleTy), int64Type(),
                    clang::CK_BitCast)
             : convert(Scalar, int64Type());
}

clang::Stmt *AstBuilder::declare(clang::VarDecl *Variable) const {
  return new (Context)
      clang::DeclStmt(clang::DeclGroupRef(Variable), Where, Where);
}

clang::CompoundStmt *
AstBuilder::block(ArrayRef<clang::Stmt *> Statements) const {
  llvm::SmallVector<clang::Stmt *> Present(Statements);
  llvm::erase(Present, nullptr);
  return clang::CompoundStmt::Create(Context, Present, {}, Where, Where);
}

clang::Stmt *AstBuilder::ifElse(clang::Expr *Condition, clang::Stmt *Then,
                                clang::Stmt *Else) const {
  return clang::IfStmt::Create(Context, Where, clang::IfStatementKind::Ordinary,
                               nullptr, nullptr, rvalue(Condition), Where,
                               Where, Then, Where, Else);
}

clang::Stmt *AstBuilder::returnValue(clang::Expr *Value) const {
  return clang::ReturnStmt::Create(Context, Where, Value, nullptr);
}

} // namespace accel
