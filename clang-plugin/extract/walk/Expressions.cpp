// Walks rvalues: copies each operator, and evaluates those on integers
// symbolically.

#include "extract/walk/Walker.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace accel::extract {

void Walker::checkType(const clang::Expr *Node) const {
  QualType Type = Context.getBaseElementType(Node->getType());
  if (Type.isVolatileQualified() || Type->isAtomicType())
    refuse(quote(Node) + " is " +
           (Type->isAtomicType() ? "atomic" : "volatile") +
           ", so its accesses must stay as they are; use a plain copy in the "
           "region");
  if (const auto *Complex = Type->getAs<ComplexType>())
    Type = Complex->getElementType();
  if (Type->isRealFloatingType() && Context.getTypeSize(Type) > 64)
    refuse(quote(Node) + " has the type '" +
           Type.getUnqualifiedType().getAsString() +
           "', which a GPU lacks; use 'double'");
  if (Type->isVectorType() || Type->isMatrixType() ||
      Type->isMemberPointerType() || Type->isFixedPointType())
    refuse(quote(Node) + " has the type '" + Type.getAsString() +
           "', which kernels do not support; use arrays of plain numbers");
  if (Node->isPRValue() && Type.isDestructedType())
    refuse(quote(Node) + " makes an object that has a destructor; make it "
                         "before the region");
}

Walker::Term Walker::value(clang::Expr *Node) {
  bool IsWrapped = Node->IgnoreParens() != bare(Node);
  Node = bare(Node);
  Nested Enter(*this, Node);
  llvm::SaveAndRestore<const clang::Expr *> Describe(Arith.Subject, Node);
  Mark Start = mark();
  int64_t Cost = Current->Cost;
  Term Result = evaluate(Node);
  // Keep a no-op cast: Clang computes with _Float16 in float, and any cast
  // rounds that.
  if (IsWrapped && Node->getType()->isFloatingType())
    Result.Code =
        ImplicitCastExpr::Create(Context, Result.Code->getType(), CK_NoOp,
                                 Result.Code, nullptr, VK_PRValue, {});
  const Base *Object = Result.Known.Object;
  Result.IsPure =
      isPureSince(Start) && !(Object && Object->Is == Base::Kind::Inner &&
                              Object->Number >= Start.Bases);
  // Subscripts and other arithmetic on counters cost the statement nothing,
  // since the mapper computes them.
  if (Result.IsPure && (isInteger(Node->getType()) || Object) &&
      !Symbols.isData(Result.Known.Poly))
    Current->Cost = Cost;
  return Result;
}

/// The value of a subscript, an offset or a length.
Walker::Term Walker::count(clang::Expr *Node) {
  Term Result = value(Node);
  if (!isInteger(Node->getType()))
    refuse(quote(Node) + " is wider than 64 bits; convert it to 'long'");
  return Result;
}

clang::Expr *Walker::discard(clang::Expr *Node) {
  Node = bare(Node);
  Operation Made = Operation::of(Node);
  bool OnlyLocates = Node->isGLValue() && !Made.isStep() &&
                     (!Made.Binary || Made.Binary == BO_PtrMemD) &&
                     !isa<ConditionalOperator>(Node);
  return Build.convert(OnlyLocates ? place(Node).Address.Code
                                   : value(Node).Code,
                       Context.VoidTy);
}

/// The result of \p Then, after the side effects of an operand whose value is
/// not used.
Walker::Term Walker::afterEffectsOf(clang::Expr *Unused,
                                    llvm::function_ref<Term()> Then) {
  if (!Unused->HasSideEffects(Context))
    return Then();
  clang::Expr *Effects = discard(Unused);
  Term Result = Then();
  return {Build.sequence(Effects, Result.Code), Result.Known};
}

/// The literal that \p Node folds to, if it is a number that does.
std::optional<Walker::Term> Walker::constant(clang::Expr *Node) {
  QualType Type = Node->getType().getUnqualifiedType();
  clang::Expr::EvalResult Result;
  if (!Type->isRealType() || !Node->EvaluateAsRValue(Result, Context) ||
      Result.HasSideEffects)
    return std::nullopt;
  if (Result.Val.isFloat())
    return Term{FloatingLiteral::Create(Context, Result.Val.getFloat(),
                                        /*isexact=*/false, Type, At)};
  if (!Result.Val.isInt() || !isInteger(Type))
    return std::nullopt;
  Value Known = Arith.constant(Result.Val.getInt());
  return Term{Build.integer(Known.Poly.constantTerm(), Type), Known};
}

/// A parameter for an integer that comes from invariant floating-point
/// arithmetic, such as `alpha == 0` or `(int)(n * 0.5)`.
std::optional<Value> Walker::invariant(clang::Expr *Node) {
  SmallVector<Stmt *> Pending = {Node};
  while (!Pending.empty()) {
    auto *Part = cast<clang::Expr>(Pending.pop_back_val());
    if (auto *Name = dyn_cast<DeclRefExpr>(Part)) {
      VarDecl *Variable = variableOf(Name);
      if (!Variable && !isa<EnumConstantDecl, FunctionDecl>(Name->getDecl()))
        return std::nullopt;
      if (Variable &&
          (Active != &Outermost || Active->Used.Declared.contains(Variable) ||
           Active->Used.mayChange(Variable) ||
           !Variable->getType()->isRealType() ||
           outsideVariable(Variable, Name).Escapes))
        return std::nullopt;
    } else if (auto *Call = dyn_cast<CallExpr>(Part)) {
      if (!Context.BuiltinInfo.isConst(Call->getBuiltinCallee()))
        return std::nullopt;
    } else if (auto *Binary = dyn_cast<BinaryOperator>(Part)) {
      if (Binary->isAssignmentOp() ||
          !Binary->getLHS()->getType()->isRealFloatingType())
        return std::nullopt;
    } else if (!isa<ParenExpr, CastExpr, FloatingLiteral, IntegerLiteral>(
                   Part) &&
               Operation::of(Part).Unary != UO_Minus) {
      return std::nullopt;
    }
    llvm::append_range(Pending, Part->children());
  }
  return Arith.parameter("@" + std::to_string(Node->getID(Context)),
                         {.From = HostValue::Source::Frame,
                          .Spelling = spelled(Node, Context),
                          .Type = Node->getType(),
                          .Code = Node});
}

Walker::Term Walker::conversion(CastExpr *Cast) {
  clang::Expr *Operand = Cast->getSubExpr();
  QualType Type = Cast->getType().getUnqualifiedType();
  if (isa<ExplicitCastExpr>(Cast))
    bindLengths(Type);
  switch (Cast->getCastKind()) {
  case CK_LValueToRValue:
  case CK_NoOp:
    return value(Operand);
  case CK_ToVoid:
    return {discard(Operand)};
  case CK_ArrayToPointerDecay:
    return place(Operand).Address;
  case CK_NullToPointer:
    return afterEffectsOf(Operand, [&] {
      return Term{Build.integer(0), {.Object = &nullBase()}};
    });
  case CK_BitCast:
    if (Type->isPointerType())
      return value(Operand);
    break;
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
    return toBase(value(Operand), Cast);
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean:
    return fromTest(test(Operand), Type);
  case CK_FunctionToPointerDecay:
    refuse(quote(Operand) + " is used through a pointer; call it by its name");
  default:
    break;
  }
  if (isAddress(Type) || isAddress(Operand->getType()) || Operand->isGLValue())
    refuse(quote(Cast) + " is converted in a way that hides what memory it "
                         "is; do that before the region");
  Term From = value(Operand);
  // Hide a literal that replaces a variable. Clang would fold a product with
  // it, and so not fuse what the original code does.
  if (Type->isFloatingType() && isInteger(Operand->getType()) &&
      From.Known.Poly.constant() &&
      (!Operand->isEvaluatable(Context) ||
       holds(Operand, llvm::IsaPred<CallExpr>))) {
    clang::Expr *Saved =
        Build.reference(addVariable("number", From.Code->getType()));
    From.Code = Build.sequence(Build.assign(Saved, From.Code), Saved);
  }
  Term Result{ImplicitCastExpr::Create(Context, Type, Cast->getCastKind(),
                                       From.Code, nullptr, VK_PRValue,
                                       Cast->getFPFeatures())};
  if (!isInteger(Type))
    return Result;
  if (isInteger(Operand->getType()))
    Result.Known = Arith.convert(From.Known, Operand->getType(), Type);
  else if (std::optional<Term> Folded = constant(Cast))
    Result.Known = Folded->Known;
  else if (std::optional<Value> Fixed = invariant(Cast))
    Result.Known = *Fixed;
  else
    Result.Known = unknown(Type);
  return Result;
}

Walker::Term Walker::unary(clang::Expr *Node, const Operation &Made) {
  QualType Type = Node->getType().getUnqualifiedType();
  if (Made.Unary == UO_AddrOf)
    return pointerTo(Made.Left);
  // Only `*p` for a `void *` is not an lvalue.
  if (Made.Unary == UO_Deref)
    return {discard(Made.Left)};
  if (Made.Unary == UO_LNot)
    return fromTest(test(Node), Type);
  Term Operand = value(Made.Left);
  if (Made.Unary == UO_Plus)
    return Operand;
  auto *Original = cast<UnaryOperator>(Node);
  addCost(1);
  Term Result{UnaryOperator::Create(Context, Operand.Code, *Made.Unary, Type,
                                    VK_PRValue, OK_Ordinary, At, false,
                                    Original->getFPOptionsOverride())};
  if (Made.Unary != UO_Minus && Made.Unary != UO_Not)
    Result.Known = unknown(Type);
  else if (isInteger(Type))
    Result.Known = Arith.binary(BO_Sub, {.Poly = Made.Unary == UO_Not ? -1 : 0},
                                Operand.Known, Type);
  return Result;
}

int64_t Walker::costOf(BinaryOperatorKind Opcode) {
  constexpr int64_t DivisionCost = 10;
  return Opcode == BO_Div || Opcode == BO_Rem ? DivisionCost : 1;
}

Walker::Term Walker::binary(clang::Expr *Node, const Operation &Made) {
  BinaryOperatorKind Opcode = *Made.Binary;
  QualType Type = Node->getType().getUnqualifiedType();
  if (Opcode == BO_Comma) {
    clang::Expr *First = discard(Made.Left);
    Term Second = value(Made.Right);
    Second.Code = Build.sequence(First, Second.Code);
    return Second;
  }
  if (Opcode == BO_Cmp || Opcode == BO_PtrMemD || Opcode == BO_PtrMemI)
    refuse("kernels do not support the operator in " + quote(Node));
  if (BinaryOperator::isComparisonOp(Opcode) ||
      BinaryOperator::isLogicalOp(Opcode))
    return fromTest(test(Node), Type);
  if (isAddress(Type)) {
    auto [Pointer, Count] = pointerAndCount(Made.Left, Made.Right);
    clang::Expr *Added =
        isAddress(Made.Left->getType()) ? Made.Right : Made.Left;
    return advance(Pointer, pointeeOf(Type), Count, Added->getType(),
                   Opcode == BO_Sub);
  }
  if (isAddress(Made.Left->getType()))
    return difference(Made, Type);

  Term Left = value(Made.Left);
  Term Right = value(Made.Right);
  addCost(costOf(Opcode));
  Term Result{BinaryOperator::Create(
      Context, Left.Code, Right.Code, Opcode, Type, VK_PRValue, OK_Ordinary, At,
      cast<BinaryOperator>(Node)->getFPFeatures())};
  if (!isInteger(Type))
    return Result;
  if (!isInteger(Made.Right->getType()))
    return {Result.Code, unknown(Type)};
  if (BinaryOperator::isShiftOp(Opcode))
    Right.Known = Arith.unwrapped(Right.Known, Made.Right->getType());
  Result.Known = Arith.binary(Opcode, Left.Known, Right.Known, Type);
  return Result;
}

Walker::Term Walker::block(StmtExpr *Block) {
  if (Exits::of(Block).any())
    refuse("a jump leaves this expression; move it into a statement");
  SmallVector<Stmt *, 4> Body = childrenOf(Block->getSubStmt());
  llvm::erase_if(Body, llvm::IsaPred<NullStmt>);
  auto *Last = Body.empty() || Block->getType()->isVoidType()
                   ? nullptr
                   : cast<ValueStmt>(Body.pop_back_val())->getExprStmt();
  Stmt *Before = walkAll(Body);
  Term Result = Last ? value(Last) : Term{Build.nothing()};
  Result.Code = Build.after(Before, Result.Code);
  return Result;
}

/// The initialiser of a struct, or of an array inside one.
Walker::Term Walker::aggregate(InitListExpr *List) {
  SmallVector<clang::Expr *> Parts;
  for (clang::Expr *Part : List->inits()) {
    if (isa<ImplicitValueInitExpr, StringLiteral>(Part) ||
        (isa<CXXDefaultInitExpr>(Part) && Part->isEvaluatable(Context)))
      Parts.push_back(Part);
    else if (isAddress(Part->getType()) || Part->isGLValue() ||
             isa<CXXDefaultInitExpr>(Part))
      refuse(quote(Part) + " would put a pointer into memory; keep it in a "
                           "variable of its own");
    else
      Parts.push_back(value(Part).Code);
  }
  auto *Copy = new (Context) InitListExpr(Context, At, Parts, At);
  Copy->setType(List->getType());
  if (FieldDecl *Field = List->getInitializedFieldInUnion())
    Copy->setInitializedFieldInUnion(Field);
  if (clang::Expr *Filler = List->getArrayFiller())
    Copy->setArrayFiller(
        isa<ImplicitValueInitExpr>(Filler) ? Filler : value(Filler).Code);
  return {Copy};
}

/// `sizeof`, which evaluates an operand of variable length.
Walker::Term Walker::size(UnaryExprOrTypeTraitExpr *Size) {
  QualType Measured = Size->getTypeOfArgument().getNonReferenceType();
  clang::Expr *Effects = Build.nothing();
  if (Measured->isVariableArrayType() && Size->isArgumentType())
    bindLengths(Measured);
  else if (Measured->isVariableArrayType())
    Effects = discard(Size->getArgumentExpr());
  Polynomial Bytes = sizeOf(Measured);
  return {Build.sequence(Effects, codeOf(Bytes, Size->getType())),
          {.Poly = Bytes}};
}

Walker::Term Walker::evaluate(clang::Expr *Node) {
  checkType(Node);
  QualType Type = Node->getType().getUnqualifiedType();
  if (auto Inlined = Results.find(Node); Inlined != Results.end()) {
    Base *Result = Inlined->second;
    Results.erase(Inlined);
    return Result ? load(whole(*Result)) : Term{Build.nothing()};
  }
  if (clang::Expr *Counter = Counters.lookup(Node))
    return value(Counter);
  Operation Made = Operation::of(Node);
  if (Made.Binary == BO_Assign)
    return assignment(Made);
  if (Made.isStep() || Made.isAssignment())
    return modification(Node, Made);
  if (auto *Choice = dyn_cast<ConditionalOperator>(Node))
    return conditional(Choice, Type,
                       [&](clang::Expr *Side) { return value(Side); });
  if (Made.Binary)
    return binary(Node, Made);
  if (isMinOrMax(Node))
    return extremum(cast<CallExpr>(Node));
  if (isa<DeclRefExpr>(Node) &&
      (!variableOf(Node) || Node->getType().isConstQualified()))
    if (std::optional<Term> Folded = constant(Node))
      return *Folded;
  // Only a scalar skips its temporary. A struct is built there, since its parts
  // may read what it is assigned to.
  if (auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(Node);
      Temporary && (!Type->isRecordType() || isAddress(Type)))
    return value(Temporary->getSubExpr());
  if (Node->isGLValue())
    return load(place(Node));
  if (Made.Unary)
    return unary(Node, Made);
  if (auto *Cast = dyn_cast<CastExpr>(Node))
    return conversion(Cast);
  if (auto *Call = dyn_cast<CallExpr>(Node))
    return call(Call);
  if (isa<EmbedExpr>(Node))
    refuse("'#embed' cannot run in a kernel; make the array const");

  switch (Node->getStmtClass()) {
  case Stmt::FloatingLiteralClass:
  case Stmt::ImaginaryLiteralClass:
    return {Node};
  case Stmt::StmtExprClass:
    return block(cast<StmtExpr>(Node));
  case Stmt::CXXConstructExprClass:
  case Stmt::CXXTemporaryObjectExprClass:
    return construct(cast<CXXConstructExpr>(Node));
  case Stmt::CompoundLiteralExprClass:
    return value(cast<CompoundLiteralExpr>(Node)->getInitializer());
  case Stmt::CXXDefaultInitExprClass:
    return value(cast<CXXDefaultInitExpr>(Node)->getExpr());
  case Stmt::CXXThisExprClass:
    return thisPointer(Node);
  case Stmt::LambdaExprClass:
    return {Build.after(capture(cast<LambdaExpr>(Node)),
                        new (Context) ImplicitValueInitExpr(Type))};
  case Stmt::CXXNullPtrLiteralExprClass:
  case Stmt::GNUNullExprClass:
    return {Build.integer(0), {.Object = &nullBase()}};
  case Stmt::MemberExprClass:
    if (isa<FieldDecl>(cast<MemberExpr>(Node)->getMemberDecl()))
      return load(place(Node));
    break;
  case Stmt::InitListExprClass:
    if (cast<InitListExpr>(Node)->getNumInits() > 0 || !Type->isScalarType())
      return aggregate(cast<InitListExpr>(Node));
    [[fallthrough]];
  case Stmt::ImplicitValueInitExprClass:
  case Stmt::CXXScalarValueInitExprClass:
    return {new (Context) ImplicitValueInitExpr(copied(Type)),
            {.Object = isAddress(Type) ? &nullBase() : nullptr}};
  case Stmt::UnaryExprOrTypeTraitExprClass:
    if (auto *Size = cast<UnaryExprOrTypeTraitExpr>(Node);
        Size->getKind() == UETT_SizeOf)
      return size(Size);
    break;
  default:
    break;
  }
  if (std::optional<Term> Folded = constant(Node))
    return *Folded;
  refuse(quote(Node) + " cannot run in a kernel; compute it before the region");
}

} // namespace accel::extract
