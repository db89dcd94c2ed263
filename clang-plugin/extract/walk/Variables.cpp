// Walks variables: the base of each, its value on entry, and its declaration.

#include "extract/ast/Definitions.h"
#include "extract/ast/Liveness.h"
#include "extract/walk/Walker.h"

#include "clang/AST/Attr.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace accel::extract {

/// A larger constant is an array like any other, and is not copied into each
/// kernel's code.
constexpr int64_t LargestTable = 4096;

Base &Walker::addBase(Base New) {
  New.Number = Model.Bases.size();
  return Model.Bases.emplace_back(std::move(New));
}

Base &Walker::nullBase() {
  if (!Null)
    Null = &addBase({.Is = Base::Kind::Null, .Type = Context.CharTy});
  return *Null;
}

static bool canTrack(QualType Type) {
  return (isInteger(Type) || isAddress(Type)) && !Type.isVolatileQualified();
}

static bool isTable(const VarDecl *Variable, ASTContext &Context) {
  const VarDecl *Definition = nullptr;
  const clang::Expr *Initial = Variable->getAnyInitializer(Definition);
  if (!Initial || isa<ParmVarDecl>(Variable) || Variable->isWeak())
    return false;
  QualType Type = Definition->getType();
  return Type->isConstantArrayType() &&
         Context.getBaseElementType(Type)->isArithmeticType() &&
         Type.isConstant(Context) &&
         Context.getTypeSizeInChars(Type).getQuantity() <= LargestTable &&
         Initial->isConstantInitializer(Context, /*ForRef=*/false);
}

Base &Walker::table(const VarDecl *Variable) {
  const VarDecl *Definition = nullptr;
  const clang::Expr *Initial = Variable->getAnyInitializer(Definition);
  VarDecl *Copy =
      Build.variable(Context.getTranslationUnitDecl(), Build.freshName("table"),
                     Definition->getType());
  Copy->setStorageClass(SC_Static);
  Copy->addAttr(NoDebugAttr::CreateImplicit(Context));
  Copy->setInit(const_cast<clang::Expr *>(Initial));
  Model.Tables.push_back(Copy);
  return addBase({.Is = Base::Kind::Table,
                  .Spelling = Variable->getNameAsString(),
                  .Type = Copy->getType(),
                  .Declaration = Copy,
                  .Name = Build.reference(Copy)});
}

Base &Walker::outsideVariable(VarDecl *Variable, clang::Expr *Name) {
  if (Base *Known = Outside.lookup(Variable))
    return *Known;
  if (isTable(Variable, Context) &&
      llvm::none_of(Directive.Own.Places, [&](const Clauses::Place &Placed) {
        return variableOf(Placed.Item.Base) == Variable;
      })) {
    // Pointers from outside are compared with the original, not with the copy.
    Base &Table = table(Variable);
    Table.Address = Symbols.parameter("&" + std::to_string(Table.Number),
                                      {.From = HostValue::Source::Frame,
                                       .Spelling = "&" + Table.Spelling,
                                       .Code = Build.addressOf(Name)});
    return *(Outside[Variable] = &Table);
  }
  if (Variable->getStorageClass() == SC_Register &&
      !Variable->hasLocalStorage())
    refuse("'" + nameOf(Variable) +
           "' is not a plain variable; copy it into one");
  if (Variable->hasLocalStorage() &&
      (Outermost.Used.Declared.contains(Variable) ||
       (Active != &Outermost && !cast<DeclRefExpr>(Name)->isNonOdrUse())))
    refuse("the declaration of '" + nameOf(Variable) +
           "' cannot be followed to here; copy it into a plain variable");

  QualType Type = Variable->getMostRecentDecl()->getType();
  Base New{.Spelling = nameOf(Variable),
           .Type = Type.getNonReferenceType(),
           .Declaration = Variable,
           .Name = Name};
  New.Escapes = !Variable->hasLocalStorage() || Type->isReferenceType() ||
                cast<DeclRefExpr>(Name)->refersToEnclosingVariableOrCapture() ||
                UsedOutside.Addressed.contains(Variable) ||
                Variable->hasAttr<CleanupAttr>() ||
                isa<DecompositionDecl>(Variable) ||
                Variable->isNRVOVariable() || Type.isDestructedType();
  // A weak variable that nothing defines is at address 0.
  New.IsPointee = Variable->getMostRecentDecl()->isWeak() &&
                  Variable->hasDefinition() == VarDecl::DeclarationOnly;
  New.IsTracked = canTrack(New.Type) && !New.IsPointee &&
                  !Outermost.Used.Exposed.contains(Variable);
  New.LiveOut =
      New.Escapes || isLiveAfter(Variable, Directive.Body, Parent.getBody());
  if (!New.Type->isIncompleteType())
    (New.IsPointee ? New.Promised : New.Declared) = {0, sizeOf(New.Type)};
  Base &Added = *(Outside[Variable] = &addBase(std::move(New)));
  if (Added.IsPointee)
    addressOf(Added);
  return Added;
}

Base &Walker::variable(DeclRefExpr *Name) {
  VarDecl *Variable = variableOf(Name);
  if (!Variable)
    refuse(quote(Name) + " is not a plain variable; copy it into one");
  if (Base *Own = Active->Variables.lookup(Variable))
    return *Own;
  return outsideVariable(Variable, Name);
}

Walker::Term Walker::thisPointer(clang::Expr *Name) {
  if (std::optional<Place> Capture = captured(nullptr, Name))
    return isAddress(Capture->Type) ? load(*Capture) : Capture->Address;
  if (!Active->This)
    Active->This = &addBase({.Spelling = "this",
                             .Type = Name->getType(),
                             .Name = Name,
                             .IsTracked = true});
  return load(whole(*Active->This));
}

/// What a lambda that is being inlined has for \p Variable, or for `this`.
std::optional<Walker::Place> Walker::captured(const ValueDecl *Variable,
                                              clang::Expr *Name) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Active->Function);
  if (!Method || !Method->getParent()->isLambda())
    return std::nullopt;
  if (Base *Own = Captures.lookup({Method->getParent(), Variable}))
    return Own->IsReference ? Place{load(whole(*Own)), Name->getType()}
                            : whole(*Own);
  llvm::DenseMap<const ValueDecl *, FieldDecl *> Fields;
  FieldDecl *This = nullptr;
  Method->getParent()->getCaptureFields(Fields, This);
  FieldDecl *Field = Variable ? Fields.lookup(Variable) : This;
  if (!Field)
    return std::nullopt;
  return member({load(whole(*Active->This))}, Field, Name);
}

/// Stores the captures of a lambda in variables, where they can be tracked,
/// rather than in its closure.
Stmt *Walker::capture(LambdaExpr *Lambda) {
  const CXXRecordDecl *Closure = Lambda->getLambdaClass();
  SmallVector<Stmt *> Copies;
  for (auto [Capture, Field, Initial] : llvm::zip(
           Lambda->captures(), Closure->fields(), Lambda->capture_inits())) {
    if (!Initial)
      continue;
    if (Lambda->isMutable() || Field->getType()->isArrayType())
      refuse("this lambda has state of its own; capture by reference");
    const ValueDecl *Variable =
        Capture.capturesVariable() ? Capture.getCapturedVar() : nullptr;
    Base &Own = createVariable(Variable ? Variable->getName() : "this",
                               Field->getType(), /*IsTracked=*/true);
    Copies.push_back(perform([&] { return initialize(Own, Initial); }));
    Captures[{Closure, Variable}] = &Own;
  }
  return Current ? Build.block(Copies) : nullptr;
}

/// Creates a variable of the current statement or, outside any, a local of the
/// region.
Base &Walker::createVariable(StringRef Spelling, QualType Type,
                             bool IsTracked) {
  bool IsReference = Type->isReferenceType();
  if (IsReference)
    Type = Build.pointerTo(Type.getNonReferenceType());
  Base New{.Is = Base::Kind::Local,
           .Spelling = Spelling.str(),
           .Type = Type,
           .IsReference = IsReference,
           .FreshDepth = static_cast<unsigned>(Nest.size()),
           .IsTracked = IsReference || (IsTracked && canTrack(Type))};
  if (!Type->isIncompleteType())
    New.Declared = {0, sizeOf(Type)};
  if (Current && !Type->isVariableArrayType()) {
    New.Is = Base::Kind::Inner;
    New.Name = Build.reference(addVariable("inner", copied(Type)));
  }
  return addBase(std::move(New));
}

Base &Walker::createVariable(const VarDecl *Variable, Frame &In) {
  QualType Type = Variable->getType();
  if (Type.isDestructedType() || Variable->hasAttr<CleanupAttr>())
    refuse("'" + nameOf(Variable) +
           "' has a destructor; declare it before the region");
  Base &New = createVariable(nameOf(Variable), Type,
                             !In.Used.Exposed.contains(Variable));
  New.Declaration = Variable;
  In.Variables[Variable] = &New;
  return New;
}

Base &Walker::pointee(Symbol Address, QualType Type, StringRef Spelling) {
  Base *&Known = Pointees[Address];
  if (!Known)
    Known = &addBase({.Spelling = Spelling.str(),
                      .Type = Type,
                      .IsPointee = true,
                      .Address = Address,
                      .Escapes = true,
                      .LiveOut = true});
  return *Known;
}

/// The value of a local integer that is a constant, as after `int k = N / 2`,
/// or a product, as after `int pitch = 2 * width`. Any other value is simpler
/// as a parameter of its own.
std::optional<Value> Walker::fixedValue(const Base &Variable) {
  auto [Entry, IsNew] = FixedValues.try_emplace(&Variable);
  clang::Expr *Definition =
      IsNew && Variable.Declaration && !Variable.Escapes &&
              !Outermost.Used.mayChange(Variable.Declaration)
          ? fixedDefinitionOf(Variable.Declaration, Parent, UsedAnywhere)
          : nullptr;
  if (!Definition)
    return Entry->second;
  Value Known;
  {
    llvm::SaveAndRestore Everywhere(PathCondition, Symbols.all());
    llvm::SaveAndRestore Outside(Active, &Outermost);
    llvm::SaveAndRestore OnEntry(State, {});
    llvm::SaveAndRestore Plainly(Arith.InLoopCondition, false);
    tryOut([&] {
      std::optional<Term> Folded = constant(Definition);
      Known = (Folded ? *Folded : value(Definition)).Known;
    });
  }
  const bool IsProduct =
      Variable.Declaration->hasInit() && Known.Poly.terms().size() == 1 &&
      !Known.Wraps && (Known.Poly.degree() > 1 || Known.Poly.content() > 1) &&
      Known.Poly.fitsIn(16) && !Symbols.varies(Known.Poly);
  if (Known.Pending.empty() && (Known.Poly.constant() || IsProduct))
    Entry->second = Known;
  return Entry->second;
}

Value Walker::entryValue(Base &Variable) {
  if (std::optional<Value> Fixed = fixedValue(Variable))
    return *Fixed;
  QualType Type = Variable.Type.getUnqualifiedType();
  HostValue Host{.From = HostValue::Source::Frame,
                 .Spelling = Variable.Spelling,
                 .Type = isAddress(Type) ? Context.VoidPtrTy : Type,
                 .Code = Variable.Name};
  if (Variable.Escapes || isIterator(Type)) {
    Host.From = HostValue::Source::Load;
    Host.Left = Symbols.formula(Polynomial::symbol(addressOf(Variable)));
    // A const variable cannot change, but the referent of a reference to const
    // can.
    Host.Aliased = Variable.Escapes &&
                   !(Variable.Declaration &&
                     Variable.Declaration->getType().isConstQualified());
  }
  Value Known = Arith.parameter("$" + std::to_string(Variable.Number), Host);
  if (!isAddress(Type))
    return Known;

  Symbol Address = Known.Poly.leadingTerm().first[0];
  bool IsNew = !Pointees.contains(Address);
  Base &Object = pointee(Address, pointeeOf(Type), Variable.Spelling);
  const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(Variable.Declaration);
  if (IsNew && Parameter && !UsedAnywhere.mayChange(Parameter) &&
      !Variable.Escapes) {
    QualType Written = Parameter->getOriginalType();
    if (Written->isArrayType() && !Written->isIncompleteType())
      Object.Promised = {0, sizeOf(Written)};
  }
  return {.Object = &Object};
}

/// Any value of \p Type.
Value Walker::unknown(QualType Type) {
  return isInteger(Type) ? Arith.unknown(Type) : Value();
}

Value Walker::valueOf(Base &Variable, const Values &In) {
  if (auto Known = In.find(Variable.Number); Known != In.end())
    return Known->second;
  return Variable.Is == Base::Kind::Host ? entryValue(Variable)
                                         : unknown(Variable.Type);
}

Walker::Place Walker::whole(Base &Variable) {
  return {{Build.integer(0), {.Object = &Variable}, true}, Variable.Type};
}

Walker::Place Walker::named(DeclRefExpr *Name) {
  QualType Type = Name->getType();
  if (std::optional<Place> Capture = captured(Name->getDecl(), Name))
    return *Capture;
  if (auto *Binding = dyn_cast<BindingDecl>(Name->getDecl());
      Binding && !Name->refersToEnclosingVariableOrCapture())
    return place(Binding->getBinding());
  if (Name->isNonOdrUse() == NOUR_Constant)
    if (std::optional<Term> Folded = constant(Name))
      return temporary(*Folded, Type, true);
  Base &Variable = variable(Name);
  if (Variable.IsReference)
    return {load(whole(Variable)), Type};
  Place Result = whole(Variable);
  Result.Type = Type;
  return Result;
}

Walker::Place Walker::temporary(const Term &Initial, QualType Type,
                                bool IsConstant) {
  Base &Variable = createVariable("a temporary", Type, IsConstant);
  Place Result = whole(Variable);
  Result.Address.Code =
      Build.sequence(store(Result, Initial).Code, Build.integer(0));
  Result.Address.IsPure = false;
  return Result;
}

clang::Expr *Walker::initialize(Base &Variable, clang::Expr *Initial) {
  return store(whole(Variable),
               Variable.IsReference ? place(Initial).Address : value(Initial))
      .Code;
}

static bool isZero(clang::Expr *Initial, const ASTContext &Context) {
  if (auto *List = dyn_cast<InitListExpr>(Initial))
    return (!List->hasArrayFiller() ||
            isZero(List->getArrayFiller(), Context)) &&
           llvm::all_of(List->inits(), [&](clang::Expr *Element) {
             return isZero(Element, Context);
           });
  auto *Literal = dyn_cast<IntegerLiteral>(Initial->IgnoreParenImpCasts());
  return isa<ImplicitValueInitExpr>(Initial) ||
         (Literal && Literal->getValue().isZero());
}

/// An AST loop that counts from \p From up to \p Length.
Stmt *Walker::countTo(clang::Expr *Length, int64_t From,
                      llvm::function_ref<Stmt *(clang::Expr *)> Body) {
  VarDecl *Index = Build.variable(&Parent, "element", Build.int64Type(),
                                  Build.integer(From));
  auto Name = [&] { return Build.reference(Index); };
  return new (Context) ForStmt(
      Context, Build.declare(Index), Build.binary(BO_LT, Name(), Length),
      nullptr,
      Build.assign(Name(), Build.binary(BO_Add, Name(), Build.integer(1))),
      Body(Name()), At, At, At);
}

/// AST statements that do what an array's initialiser does.
Stmt *Walker::initializeArray(clang::Expr *Array, clang::Expr *Initial) {
  const ArrayType *Type = Context.getAsArrayType(Array->getType());
  if (!Type)
    return Build.assign(Array, Initial);
  auto *List = dyn_cast<InitListExpr>(Initial);
  bool AllZero = isZero(Initial, Context);
  if (!AllZero && (!List || List->isStringLiteralInit()))
    refuse(quote(Array) + " needs its initialiser run; make it const, or "
                          "assign its elements");
  ArrayRef<clang::Expr *> Given =
      AllZero ? ArrayRef<clang::Expr *>() : List->inits();
  SmallVector<Stmt *> Parts;
  for (auto [Index, Element] : llvm::enumerate(Given))
    Parts.push_back(initializeArray(
        Build.subscript(Array, Build.integer(static_cast<int64_t>(Index))),
        Element));
  if (clang::Expr *Filler =
          AllZero ? new (Context) ImplicitValueInitExpr(Type->getElementType())
                  : List->getArrayFiller()) {
    clang::Expr *Length = Build.binary(BO_Div, Build.sizeOf(Array->getType()),
                                       Build.sizeOf(Type->getElementType()));
    if (const auto *Variable = dyn_cast<VariableArrayType>(Type))
      Length = Variable->getSizeExpr();
    Parts.push_back(countTo(
        Length, static_cast<int64_t>(Given.size()), [&](clang::Expr *Index) {
          return initializeArray(Build.subscript(Array, Index), Filler);
        }));
  }
  return Build.block(Parts);
}

Stmt *Walker::declare(Decl *Declaration) {
  if (auto *Alias = dyn_cast<TypedefNameDecl>(Declaration))
    bindLengths(Alias->getUnderlyingType());
  auto *Variable = dyn_cast<VarDecl>(Declaration);
  if (Variable && Variable->isStaticLocal() && Variable->hasInit() &&
      Context.getLangOpts().CPlusPlus && !Variable->hasConstantInitialization())
    refuse("'" + Variable->getNameAsString() +
           "' is initialised on its first use; make it constexpr");
  if (!Variable || !Variable->hasLocalStorage())
    return nullptr;
  if (isTable(Variable, Context)) {
    Active->Variables[Variable] = &table(Variable);
    return nullptr;
  }
  QualType Type = Variable->getType();
  bindLengths(Type);
  clang::Expr *Initial = Variable->getInit();
  if (auto *Construct = dyn_cast_or_null<CXXConstructExpr>(Initial);
      Construct && Construct->getNumArgs() == 0 &&
      Construct->getConstructor()->isTrivial() &&
      !Construct->requiresZeroInitialization())
    Initial = nullptr;
  // A reference that extends a temporary's lifetime is treated as that object.
  if (auto *Kept = Initial && Type->isReferenceType()
                       ? dyn_cast<MaterializeTemporaryExpr>(bare(Initial))
                       : nullptr;
      Kept && !Kept->getType()->isArrayType()) {
    Base &Own = createVariable(nameOf(Variable), Kept->getType(),
                               Type.getNonReferenceType().isConstQualified() &&
                                   !Active->Used.mayChange(Variable));
    Own.Declaration = Variable;
    Active->Variables[Variable] = &Own;
    return perform([&] { return initialize(Own, Kept->getSubExpr()); });
  }
  Base &New = createVariable(Variable, *Active);
  if (!Initial)
    return nullptr;
  if (auto *Lambda = dyn_cast<LambdaExpr>(bare(Initial)))
    return capture(Lambda);
  if (Type->isArrayType())
    return walk(initializeArray(Build.reference(Variable), Initial));
  inlineLoops(Initial);
  Stmt *Copy = perform([&] { return initialize(New, Initial); });
  if (New.IsReference && valueOf(New, State).Object &&
      valueOf(New, State).Object->IsSnapshot)
    refuse("'" + New.Spelling +
           "' refers to one of two objects; declare it as a value");
  return Copy;
}

} // namespace accel::extract
