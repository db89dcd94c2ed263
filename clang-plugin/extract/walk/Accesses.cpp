// Walks loads and stores. A tracked variable or a hoisted load needs no memory;
// every other one is recorded as an Access.

#include "extract/walk/Walker.h"

#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace accel::extract {

clang::Expr *Walker::codeOf(const Polynomial &Poly, QualType Type) {
  return Build.convert(polynomialCode(Build, &Parent, *Current, Poly),
                       copied(Type));
}

/// Whether a value can be computed from operands, with nothing assumed.
bool Walker::isExact(const Value &Known) const {
  return Known.Pending.empty() && !Symbols.isData(Known.Poly);
}

/// Whether all that has been written since \p Start was also declared since.
bool Walker::isPureSince(Mark Start) const {
  return llvm::all_of(
      llvm::drop_begin(Written, Start.Writes), [&](const Base *Object) {
        return Object->Is == Base::Kind::Inner && Object->Number >= Start.Bases;
      });
}

Base *Walker::trackedAt(const Place &Lvalue) const {
  Base &Object = *Lvalue.Address.Known.Object;
  if (!Object.IsTracked)
    return nullptr;
  if (Lvalue.Address.Known.Poly != 0 ||
      (isAddress(Object.Type)
           ? !isAddress(Lvalue.Type)
           : !Context.hasSameUnqualifiedType(Lvalue.Type, Object.Type)))
    refuse("'" + Object.Spelling +
           "' is used as another type; convert its value instead");
  return &Object;
}

/// The bytes of a struct that code for the bit-field \p Field may touch: those
/// of the adjacent bit-fields, and the padding after them.
static std::pair<int64_t, int64_t> runOf(const FieldDecl *Field,
                                         const ASTContext &Context) {
  const RecordDecl *Record = Field->getParent();
  int64_t Begin = 0;
  int64_t End = Context.getASTRecordLayout(Record).getSize().getQuantity();
  if (Record->isUnion())
    return {Begin, End};
  for (const FieldDecl *Other : Record->fields()) {
    if (Other->isBitField() || Other->isZeroSize(Context))
      continue;
    auto Offset = static_cast<int64_t>(Context.getFieldOffset(Other) / 8);
    if (Other->getFieldIndex() > Field->getFieldIndex())
      return {Begin, Offset};
    TypeInfoChars Taken =
        Other->isPotentiallyOverlapping()
            ? Context.getTypeInfoDataSizeInChars(Other->getType())
            : Context.getTypeInfoInChars(Other->getType());
    Begin = Offset + Taken.Width.getQuantity();
  }
  return {Begin, End};
}

/// \p Type, with no more alignment than \p Address has.
QualType Walker::heldAt(const Value &Address, QualType Type) const {
  CharUnits Given = CharUnits::fromQuantity(Address.Alignment);
  return Given < Context.getTypeAlignInChars(Type)
             ? Build.alignedTo(Type, Given)
             : Type;
}

/// Records an access, and returns the lvalue through which the copy makes it.
clang::Expr *Walker::access(const Place &Lvalue, bool Reads, bool Writes) {
  const Term &Address = Lvalue.Address;
  Base *Object = Address.Known.Object;
  if (Object->Is == Base::Kind::Null)
    refuse("this goes through a null pointer");
  if (Writes) {
    Written.push_back(Object);
    std::erase_if(Loaded, [&](const auto &Entry) {
      return std::get<0>(Entry.first) == Object->Number;
    });
  }
  QualType Bytewise = Build.pointerTo(Context.CharTy);
  QualType Type =
      heldAt(Address.Known, Lvalue.BitField ? Context.getCanonicalTagType(
                                                  Lvalue.BitField->getParent())
                                            : copied(Lvalue.Type));
  clang::Expr *Pointer = nullptr;
  if (Object->Is == Base::Kind::Inner || Object->Is == Base::Kind::Table) {
    if (Object->Is == Base::Kind::Inner && Object->Number < FirstOwnBase)
      refuse("this refers to a temporary of another statement; declare the "
             "reference as a value");
    Pointer = Build.binary(
        BO_Add, Build.convert(Build.addressOf(Object->Name), Bytewise),
        Address.Code);
  } else {
    require(Address.Known.Pending);
    Access New{.Address = Address.Known,
               .Type = Type,
               .Bytes = bytesOf(Type),
               .Where = PathCondition,
               .Reads =
                   Reads || Lvalue.BitField || sharesPadding(Type, Context),
               .Writes = Writes,
               .Pointer = Build.variable(&Parent, "pointer", Bytewise),
               .ComputesOffset = Symbols.isData(Address.Known.Poly),
               .Loop = CurrentLoop,
               .Source = Lvalue.Source,
               .At = At};
    if (Base *Private = Privatized.lookup(Object))
      New.Address.Object = Private;
    Pointer = Build.rvalue(Build.reference(New.Pointer));
    if (Lvalue.BitField) {
      auto [Begin, End] = runOf(Lvalue.BitField, Context);
      New.Address.Poly = New.Address.Poly + Begin;
      New.Bytes = End - Begin;
      if (!New.ComputesOffset)
        Pointer = Build.binary(BO_Sub, Pointer, Build.integer(Begin));
    }
    // A pointer to a first member may have been cast to one to the whole
    // struct.
    std::optional<Member> &Within = New.Address.Within;
    if (std::optional<int64_t> Offset = New.Address.Poly.constant();
        Offset && Within &&
        *Offset + New.Bytes > Within->Offset + Within->Bytes)
      Within.reset();
    if (New.ComputesOffset) {
      New.Sum =
          cast<BinaryOperator>(Build.binary(BO_Add, Pointer, Address.Code));
      Pointer = redirect(New, New.Sum);
    } else if (!Address.IsPure) {
      Pointer = Build.sequence(Address.Code, Pointer);
    }
    Current->Accesses.push_back(std::move(New));
    addCost(Reads + Writes);
  }
  clang::Expr *Result =
      Build.dereference(Build.convert(Pointer, Build.pointerTo(Type)));
  if (!Lvalue.BitField)
    return Result;
  return MemberExpr::CreateImplicit(Context, Result, /*IsArrow=*/false,
                                    Lvalue.BitField, Lvalue.BitField->getType(),
                                    VK_LValue, OK_BitField);
}

/// Hoists the load of an integer or a pointer out of the region, as a
/// parameter, if its address is invariant. An entry test checks that the region
/// does not write it.
std::optional<Value> Walker::hoist(const Place &From) {
  const Value &Address = From.Address.Known;
  Base &Object = *Address.Object;
  if (Object.Is != Base::Kind::Host || From.BitField ||
      Symbols.varies(Address.Poly) || Privatized.contains(&Object) ||
      !From.Source || Variant.contains({From.Source, Object.Spelling}))
    return std::nullopt;
  require(Address.Pending);
  QualType Type = From.Type.getUnqualifiedType();
  bool IsPointer = isAddress(Type);
  std::string Spelling = spellingOf(From.Source);
  Expr Location = Symbols.formula(Symbols.computed(
      Symbols.formula(Polynomial::symbol(addressOf(Object)) + Address.Poly)));
  HostValue Host{.From = HostValue::Source::Load,
                 .Spelling = Spelling,
                 .Type = heldAt(Address, IsPointer ? Context.VoidPtrTy : Type),
                 .Left = Location,
                 .Aliased = Object.Escapes};
  if (const std::optional<Member> &Within = Address.Within;
      Within && Address.Poly == Within->Offset && Within->Offset >= 0 &&
      Within->Offset < sizeOf(Object.Type).constant().value_or(0))
    Host.Holder = addressOf(Object);
  Value Known = Arith.parameter(
      "*" + Location.str() + Host.Type.getCanonicalType().getAsString(), Host);
  Symbol Parameter = Known.Poly.leadingTerm().first[0];
  std::vector<isl::set> &Places = Symbols[Parameter].Host->LoadedIn;
  if ((Object.IsPointee || !Address.Poly.constant()) &&
      (Places.empty() || Places.back().get() != PathCondition.get()))
    Places.push_back(PathCondition);
  Model.Hoists.push_back({From.Source, &Object, Address.Poly, bytesOf(Type)});
  if (!IsPointer)
    return Known;
  Base &Target = pointee(Parameter, pointeeOf(Type), Spelling);
  if (Target.Spelling == Spelling)
    Target.Accessor = accessorOf(From.Source);
  return Value{.Object = &Target};
}

static bool collectIntegers(const clang::Expr *Initial,
                            const ASTContext &Context,
                            SmallVectorImpl<int64_t> &Numbers) {
  if (const auto *List = dyn_cast<InitListExpr>(Initial)) {
    if (List->hasArrayFiller())
      Numbers.push_back(0);
    return llvm::all_of(List->inits(), [&](const clang::Expr *Element) {
      return collectIntegers(Element, Context, Numbers);
    });
  }
  // This stands for many elements, but evaluates to the first.
  if (isa<EmbedExpr>(Initial->IgnoreParenImpCasts()))
    return false;
  clang::Expr::EvalResult Result;
  if (isa<ImplicitValueInitExpr>(Initial))
    Numbers.push_back(0);
  else if (Initial->EvaluateAsInt(Result, Context) &&
           Result.Val.getInt().isRepresentableByInt64() &&
           llvm::isInt<32>(Result.Val.getInt().getExtValue()))
    Numbers.push_back(Result.Val.getInt().getExtValue());
  else
    return false;
  return true;
}

/// A data symbol for an integer in memory. In a table, it is bounded by the
/// least and the greatest element.
Value Walker::storedValue(const Place &From) {
  const Base &Object = *From.Address.Known.Object;
  SmallVector<int64_t> Numbers;
  if (Object.Is == Base::Kind::Table && Object.Declaration &&
      Context.hasSameUnqualifiedType(Context.getBaseElementType(Object.Type),
                                     From.Type) &&
      collectIntegers(Object.Declaration->getInit(), Context, Numbers) &&
      !Numbers.empty())
    return Arith.between(*llvm::min_element(Numbers),
                         *llvm::max_element(Numbers));
  return unknown(From.Type);
}

Walker::Term Walker::load(const Place &From) {
  const Term &Address = From.Address;
  QualType Type = From.Type;
  LoadedFrom.push_back(Address.Known.Object);
  auto Read = [&] {
    return Build.rvalue(access(From, /*Reads=*/true, /*Writes=*/false));
  };
  if (!isInteger(Type) && !isAddress(Type))
    return {Read()};
  Base *Variable = trackedAt(From);
  std::optional<Value> Known =
      Variable ? valueOf(*Variable, State) : hoist(From);
  if (isAddress(Type) && (!Known || !Known->Object))
    refuse(Variable ? "'" + Variable->Spelling +
                          "' may point into more than one array here; swap "
                          "pointers outside the region, or index one array"
                    : "the pointer " + quote(From.Source) +
                          " is loaded from memory while the region runs, so "
                          "it may point anywhere; index one array instead");
  if (Known && isExact(*Known)) {
    clang::Expr *Computed = codeOf(Known->Poly, Type);
    return {Address.IsPure ? Computed : Build.sequence(Address.Code, Computed),
            *Known, Address.IsPure};
  }
  if (Known)
    return {Read(), *Known, Address.IsPure};
  if (From.BitField || !Address.Known.Pending.empty())
    return {Read(), storedValue(From)};
  // Loads of the same bytes give the same symbol, as when a macro repeats its
  // argument.
  auto [Earlier, IsNew] =
      Loaded.try_emplace({Address.Known.Object->Number, Address.Known.Poly,
                          scalarTypeOf(Type, Context)});
  if (IsNew)
    Earlier->second = storedValue(From);
  return {Read(), Earlier->second};
}

/// Notes the new value of a tracked variable.
void Walker::assign(Base &Variable, const Place &To, const Value &New) {
  // A change through another name would be invisible to the analysis of loops.
  if (To.Source && Variable.Declaration &&
      variableOf(const_cast<clang::Expr *>(To.Source)) != Variable.Declaration)
    refuse("'" + Variable.Spelling +
           "' is changed through a reference to const; drop the 'const'");
  if (Variable.Is == Base::Kind::Host && Variable.holdsOffset() &&
      !Privatized.contains(&Variable) &&
      (Variable.Escapes || isIterator(Variable.Type) ||
       (Variable.LiveOut && New.Object != entryValue(Variable).Object)))
    refuse("the pointer '" + Variable.Spelling +
           "' is changed, and may be used after the region; declare one "
           "inside the region instead");
  State[Variable.Number] = New;
  // A stored pointer may point just past the end of its array.
  State[Variable.Number].InBounds.reset();
}

Walker::Term Walker::store(const Place &To, Term Stored) {
  Base *Variable = trackedAt(To);
  if (Variable && Variable->Stepped) {
    Value &Known = State[Variable->Number];
    Known.Poly = *Variable->Stepped;
    return {codeOf(Known.Poly, To.Type), Known};
  }
  if (!Variable && isAddress(To.Type))
    refuse("this puts a pointer into memory; keep an index instead");
  bool IsExact = Variable && isExact(Stored.Known);
  if (IsExact && Stored.IsPure)
    Stored.Code = codeOf(Stored.Known.Poly, To.Type);
  if (Variable)
    assign(*Variable, To, Stored.Known);
  size_t Before = Current->Accesses.size();
  clang::Expr *Lvalue = access(To, /*Reads=*/false, /*Writes=*/true);
  if (IsExact && Current->Accesses.size() > Before)
    Current->Accesses.back().Stored = Stored.Known.Poly;
  return {BinaryOperator::Create(Context, Lvalue, Stored.Code, BO_Assign,
                                 Lvalue->getType(), VK_PRValue, OK_Ordinary, At,
                                 {}),
          To.BitField ? unknown(To.Type) : Stored.Known};
}

} // namespace accel::extract
