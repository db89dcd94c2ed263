// Walks lvalues and pointer arithmetic. Each address is an offset in bytes from
// a known base.

#include "extract/walk/Walker.h"

#include "clang/AST/RecordLayout.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace accel::extract {

/// Whether \p Node has the same value wherever it stands in the function.
bool Walker::isStable(clang::Expr *Node) const {
  Node = Node->IgnoreParenImpCasts();
  if (const VarDecl *Variable = variableOf(Node))
    return Variable->hasLocalStorage() && isInteger(Variable->getType()) &&
           !Variable->getType().isVolatileQualified() &&
           Variable->getDeclContext() == &Parent && !UsedAnywhere.HasCaptures &&
           !UsedAnywhere.mayChange(Variable);
  auto *Binary = dyn_cast<BinaryOperator>(Node);
  if (Binary && (Binary->isAdditiveOp() || Binary->getOpcode() == BO_Mul))
    return isStable(Binary->getLHS()) && isStable(Binary->getRHS());
  return isa<IntegerLiteral>(Node);
}

Polynomial Walker::lengthOf(const ArrayType *Array) {
  if (const auto *Fixed = dyn_cast<ConstantArrayType>(Array))
    return Fixed->getSExtSize();
  clang::Expr *Size = cast<VariableArrayType>(Array)->getSizeExpr();
  if (auto Known = Lengths.find(Size); Known != Lengths.end())
    return Known->second;
  if (isStable(Size)) {
    Value Length;
    llvm::SaveAndRestore Everywhere(PathCondition, Symbols.all());
    llvm::SaveAndRestore Outside(Active, &Outermost);
    tryOut([&] { Length = value(Size).Known; });
    if (!Symbols.varies(Length.Poly) && Length.Pending.empty() &&
        (!Length.Wraps || bytesOf(Size->getType()) == 8))
      return Lengths[Size] = Length.Poly;
  }
  // The length's variables may have changed since the declaration, so recover
  // it from `sizeof`.
  clang::Expr *Element = Build.sizeOf(Array->getElementType());
  clang::Expr *Length = Build.choice(
      Element, Build.binary(BO_Div, Build.sizeOf(QualType(Array, 0)), Element),
      Build.integer(0));
  return Lengths[Size] = Polynomial::symbol(
             Symbols.parameter("@" + std::to_string(Size->getID(Context)),
                               {.From = HostValue::Source::Frame,
                                .Spelling = spelled(Size, Context),
                                .Code = Length}));
}

Polynomial Walker::sizeOf(QualType Type) {
  if (const ArrayType *Array = Context.getAsVariableArrayType(Type))
    return lengthOf(Array) * sizeOf(Array->getElementType());
  return Type->isIncompleteType() || Type->isFunctionType() ? 1 : bytesOf(Type);
}

/// Evaluates the lengths that a type in the region spells out.
void Walker::bindLengths(QualType Type) {
  for (clang::Expr *Size : operandsOf(Type)) {
    // The operand of `typeof` has its lengths in its own type.
    bool IsLength = !Size->getType()->isVariablyModifiedType();
    Mark Start = mark();
    Value Known;
    tryOut([&] {
      if (IsLength)
        Known = Arith.unwrapped(count(Size).Known, Size->getType());
      else
        discard(Size);
    });
    if (!isPureSince(Start) || Symbols.varies(Known.Poly))
      refuse("the length " + quote(Size) +
             " changes while the region runs; use its greatest value");
    require(Known.Pending);
    if (IsLength)
      Lengths[Size] = Known.Poly;
  }
}

Walker::Term Walker::shift(Term Pointer, int64_t Bytes) {
  if (Bytes != 0) {
    Pointer.Known.Poly = Pointer.Known.Poly + Bytes;
    Pointer.Code = Build.binary(BO_Add, Pointer.Code, Build.integer(Bytes));
  }
  return Pointer;
}

/// The address of \p Part, which is \p Bytes at \p Offset from \p Whole.
Walker::Term Walker::select(Term Whole, int64_t Offset, int64_t Bytes,
                            const clang::Expr *Part) {
  Term Address = shift(std::move(Whole), Offset);
  if (std::optional<int64_t> Fixed = Address.Known.Poly.constant())
    Address.Known.Within = {*Fixed, Bytes, Part->getType(), spellingOf(Part),
                            accessorOf(Part)};
  return Address;
}

Walker::Term Walker::advance(Term Pointer, QualType Pointee, const Term &Count,
                             QualType CountType, bool Subtracts) {
  // Addresses wrap as 64-bit integers do.
  Value Index = bytesOf(CountType) < 8 ? Arith.unwrapped(Count.Known, CountType)
                                       : Count.Known;
  if (!Index.Poly.fitsIn(44))
    Index = Arith.unknown(Context.LongLongTy);
  Polynomial Stride = sizeOf(Pointee);
  Polynomial Signed = Subtracts ? 0 - Index.Poly : Index.Poly;
  Value &Known = Pointer.Known;
  Known.Poly = Known.Poly + Signed * Stride;
  // `(&v.x)[k]` reaches the members after x.
  if (Known.Within && !Known.Within->Type->isArrayType())
    Known.Within.reset();
  addConditions(Known.Pending, Index.Pending);
  if (Pointee->isArrayType()) {
    auto Same = llvm::find_if(
        Known.Rows, [&](const Row &Typed) { return Typed.Stride == Stride; });
    if (Same == Known.Rows.end())
      Known.Rows.push_back({Stride, Signed});
    else
      Same->Index = Same->Index + Signed;
  }
  Pointer.Code = Build.binary(
      Subtracts ? BO_Sub : BO_Add, Pointer.Code,
      Build.binary(BO_Mul, codeOf(Stride, Build.int64Type()), Count.Code));
  return Pointer;
}

/// Converts a pointer to a class into one to its base class.
Walker::Term Walker::toBase(Term Pointer, CastExpr *Cast) {
  QualType From = Cast->getSubExpr()->getType();
  const CXXRecordDecl *Class =
      (From->isPointerType() ? From->getPointeeType() : From)
          ->getAsCXXRecordDecl();
  int64_t Offset = 0;
  for (const CXXBaseSpecifier *Step : Cast->path()) {
    if (Step->isVirtual())
      refuse(quote(Cast) + " is reached through a virtual base; bind a "
                           "reference to it before the region");
    const CXXRecordDecl *Next = Step->getType()->getAsCXXRecordDecl();
    const ASTRecordLayout &Layout = Context.getASTRecordLayout(Class);
    CharUnits Own = Layout.getBaseClassOffset(Next);
    if (CharUnits Given = Layout.getAlignment().alignmentAtOffset(Own);
        Given < Context.getASTRecordLayout(Next).getAlignment())
      Pointer.Known.limitAlignment(Given);
    Offset += Own.getQuantity();
    Class = Next;
  }
  // Converting a null pointer adds no offset.
  Base &Object = *Pointer.Known.Object;
  if (Object.Is == Base::Kind::Null)
    return Pointer;
  if (Offset != 0 && Object.IsPointee && From->isPointerType() &&
      Cast->getCastKind() == CK_DerivedToBase)
    addConditions(
        Pointer.Known.Pending,
        {{Polynomial::symbol(addressOf(Object)) - 1, PathCondition,
          quote(Cast) + " is null, and is converted to a base class"}});
  return shift(Pointer, Offset);
}

/// Two pointers as integers that compare as they do.
std::pair<Walker::Term, Walker::Term> Walker::comparable(Term Left,
                                                         Term Right) {
  if (Left.Known.Object != Right.Known.Object)
    for (Term *Side : {&Left, &Right}) {
      Base &Object = *Side->Known.Object;
      // An object with no host address gets a made-up one, apart from all
      // others.
      constexpr int64_t Spacing = int64_t{1} << 32;
      Polynomial Address = Object.Is == Base::Kind::Null ? 0
                           : Object.Is == Base::Kind::Host || Object.Address
                               ? Polynomial::symbol(addressOf(Object))
                               : -Spacing * (Object.Number + 1);
      Side->Known.Poly = Side->Known.Poly + Address;
      Side->Code =
          Build.binary(BO_Add, Side->Code, codeOf(Address, Build.int64Type()));
    }
  for (Term *Side : {&Left, &Right})
    Side->Known = {.Poly = Side->Known.Poly, .Pending = Side->Known.Pending};
  return {Left, Right};
}

Walker::Term Walker::difference(const Operation &Made, QualType Type) {
  Term First = value(Made.Left);
  auto [Left, Right] = comparable(First, value(Made.Right));
  Polynomial Size = sizeOf(pointeeOf(Made.Left->getType()));
  Value Known = Arith.binary(BO_Sub, Left.Known, Right.Known, Type);
  if (std::optional<Polynomial> Count = Known.Poly.exactQuotient(Size))
    Known.Poly = *Count;
  else if (Symbols.varies(Known.Poly))
    Known = Arith.binary(BO_Div, Known, {.Poly = Size}, Type);
  else
    Known.Poly = Symbols.computed(
        floorDiv(Symbols.formula(Known.Poly), max(Symbols.formula(Size), 1)));
  clang::Expr *Bytes = Build.binary(BO_Sub, Left.Code, Right.Code);
  return {Build.convert(Build.binary(BO_Div, Bytes, codeOf(Size, Type)), Type),
          Known};
}

static bool isFlexible(const FieldDecl *Field, const ASTContext &Context) {
  const ConstantArrayType *Fixed =
      Context.getAsConstantArrayType(Field->getType());
  return Field->getType()->isIncompleteArrayType() ||
         (Fixed && Fixed->getZExtSize() <= 1);
}

Walker::Place Walker::member(Place Whole, FieldDecl *Field,
                             const clang::Expr *Node) {
  QualType Type = Field->getType();
  if (Field->isBitField())
    return {Whole.Address, Type, Node, Field};
  if (CharUnits Given = Context.getDeclAlign(Field);
      Given < Context.getTypeAlignInChars(Context.getBaseElementType(Type)))
    Whole.Address.Known.limitAlignment(Given);
  constexpr int64_t Endless = int64_t{1} << 56;
  Term Address = select(
      Whole.Address, static_cast<int64_t>(Context.getFieldOffset(Field) / 8),
      isFlexible(Field, Context) ? Endless : bytesOf(Type), Node);
  if (!Type->isReferenceType())
    return {Address, Type, Node};
  QualType Referent = Type.getNonReferenceType();
  return {load({Address, Build.pointerTo(Referent), Node}), Referent, Node};
}

Walker::Place Walker::member(MemberExpr *Part) {
  clang::Expr *Of = Part->getBase();
  auto *Field = dyn_cast<FieldDecl>(Part->getMemberDecl());
  if (!Field)
    return {afterEffectsOf(
                Of,
                [&] {
                  return place(Build.reference(Part->getMemberDecl())).Address;
                }),
            Part->getType()};
  // A typedef may lower the alignment of a whole struct.
  QualType Holder = Part->isArrow() ? pointeeOf(Of->getType()) : Of->getType();
  Place Whole = Part->isArrow() ? Place{value(Of)} : place(Of);
  if (CharUnits Given = Context.getTypeAlignInChars(Holder);
      Given < Context.getTypeAlignInChars(Holder.getCanonicalType()))
    Whole.Address.Known.limitAlignment(Given);
  return member(Whole, Field, Part);
}

/// Walks the operands of `p + i` or `i + p` in source order. The result's code
/// must evaluate the pointer first.
std::pair<Walker::Term, Walker::Term>
Walker::pointerAndCount(clang::Expr *Left, clang::Expr *Right) {
  if (isAddress(Left->getType()))
    return {value(Left), count(Right)};
  Term Count = count(Left);
  Term Pointer = value(Right);
  if (!Count.IsPure || !Pointer.IsPure) {
    clang::Expr *Saved =
        Build.reference(addVariable("count", Count.Code->getType()));
    Pointer.Code =
        Build.sequence(Build.assign(Saved, Count.Code), Pointer.Code);
    Count.Code = Build.rvalue(Saved);
  }
  return {Pointer, Count};
}

/// \p Pointer and \p Index may be the other way round, as in `i[a]`.
Walker::Place Walker::element(clang::Expr *Pointer, clang::Expr *Index,
                              clang::Expr *Node) {
  auto [From, Count] = pointerAndCount(Pointer, Index);
  if (!isAddress(Pointer->getType()))
    std::swap(Pointer, Index);
  if (bytesOf(Index->getType()) < 8)
    Count.Known = Arith.unwrapped(Count.Known, Index->getType());
  Term Address = advance(From, Node->getType(), Count, Index->getType(), false);

  auto *Decay = dyn_cast<CastExpr>(bare(Pointer));
  if (Decay && Decay->getCastKind() == CK_ArrayToPointerDecay &&
      Symbols.isData(Count.Known.Poly) && Symbols.isAffine(Count.Known.Poly) &&
      Count.Known.Poly.fitsIn(44)) {
    clang::Expr *Array = bare(Decay->getSubExpr());
    auto *Part = dyn_cast<MemberExpr>(Array);
    auto *Field = Part ? dyn_cast<FieldDecl>(Part->getMemberDecl()) : nullptr;
    if (!Array->getType()->isIncompleteArrayType() &&
        !(Field && isFlexible(Field, Context)))
      Address.Known.InBounds =
          Address.Known.InBounds.value_or(Symbols.all())
              .intersect(Symbols.atLeast(Count.Known.Poly, 0))
              .intersect(Symbols.below(
                  Count.Known.Poly,
                  lengthOf(Context.getAsArrayType(Array->getType()))));
  }
  return {Address, Node->getType(), Node};
}

Walker::Place Walker::locate(clang::Expr *Node) {
  checkType(Node);
  QualType Type = Node->getType();
  Operation Made = Operation::of(Node);
  if (auto *Name = dyn_cast<DeclRefExpr>(Node))
    return named(Name);
  if (auto *Element = dyn_cast<ArraySubscriptExpr>(Node))
    return element(Element->getLHS(), Element->getRHS(), Node);
  if (auto *Part = dyn_cast<MemberExpr>(Node))
    return member(Part);
  if (Made.Unary == UO_Deref)
    return {value(Made.Left), Type, Node};
  if ((Made.Unary == UO_Real || Made.Unary == UO_Imag) && Node->isGLValue())
    return {select(place(Made.Left).Address,
                   Made.Unary == UO_Imag ? bytesOf(Type) : 0, bytesOf(Type),
                   Node),
            Type, Node};
  if (auto *Literal = dyn_cast<StringLiteral>(Node))
    return whole(addBase({.Is = Base::Kind::Table,
                          .Spelling = spelled(Node, Context),
                          .Type = Type,
                          .Name = Literal}));
  if (auto *Literal = dyn_cast<CompoundLiteralExpr>(Node);
      Literal && !Type->isArrayType()) {
    bindLengths(Type);
    return temporary(value(Literal->getInitializer()), Type, false);
  }
  if (auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(Node))
    return temporary(value(Temporary->getSubExpr()), Type,
                     Type.isConstQualified() || isAddress(Type));
  if (Node->isPRValue())
    return temporary(value(Node), Type, true);
  if (isMinOrMax(Node) || (isa<ConditionalOperator>(Node) &&
                           Type.isConstQualified() && Type->isRealType())) {
    Place Chosen = temporary(value(Node), Type, true);
    Chosen.Address.Known.Object->IsSnapshot = true;
    return Chosen;
  }

  if (auto *Cast = dyn_cast<CastExpr>(Node)) {
    CastKind Kind = Cast->getCastKind();
    if (Kind == CK_DerivedToBase || Kind == CK_UncheckedDerivedToBase)
      return {toBase(place(Cast->getSubExpr()).Address, Cast), Type, Node};
    if (Kind == CK_LValueBitCast || Kind == CK_NoOp)
      return {place(Cast->getSubExpr()).Address, Type, Node};
  } else if (auto *Choice = dyn_cast<ConditionalOperator>(Node)) {
    return {conditional(Choice, Build.pointerTo(Type),
                        [&](clang::Expr *Side) { return place(Side).Address; }),
            Type, Node};
  } else if (Made.isStep() || Made.isAssignment() || Made.Binary == BO_Comma) {
    // C++ lets the result of these be used as an lvalue.
    clang::Expr *Result = Made.Binary == BO_Comma ? Made.Right : Made.Left;
    clang::Expr *First = discard(Made.Binary == BO_Comma ? Made.Left : Node);
    Place Second = place(Result);
    // An assignment's left operand has now been walked twice, which is only
    // right if it has no side effects.
    if (Second.Address.IsPure &&
        (Made.Binary == BO_Comma || Uses::in(Result).Changed.empty())) {
      Second.Address.Code = Build.sequence(First, Second.Address.Code);
      return Second;
    }
  } else if (auto *Call = dyn_cast<CallExpr>(Node)) {
    auto *Subscript = dyn_cast<CXXOperatorCallExpr>(Call);
    if (Subscript && isIterator(Call->getArg(0)->getType()))
      return element(Call->getArg(0), Call->getArg(1), Node);
    return {call(Call), Type, Node};
  }
  refuse(quote(Node) + " cannot be followed to an array; compute it before "
                       "the region");
}

Walker::Place Walker::place(clang::Expr *Node) {
  Node = bare(Node);
  Nested Enter(*this, Node);
  llvm::SaveAndRestore<const clang::Expr *> Describe(Arith.Subject, Node);
  Mark Start = mark();
  Place Result = locate(Node);
  const Base &Object = *Result.Address.Known.Object;
  Result.Address.IsPure =
      isPureSince(Start) &&
      !(Object.Is == Base::Kind::Inner && Object.Number >= Start.Bases);
  Result.Source = Node;
  return Result;
}

Walker::Term Walker::pointerTo(clang::Expr *Lvalue) {
  Term Address = place(Lvalue).Address;
  if (Address.Known.Object->IsSnapshot)
    refuse(quote(Lvalue) +
           " refers to one of two objects; choose between their addresses");
  // An address, unlike an element, may be past the end.
  Address.Known.InBounds.reset();
  return Address;
}

} // namespace accel::extract
