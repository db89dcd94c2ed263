// Turns a RegionModel into a Region.

#include "extract/outline/Assemble.h"

#include "Marker.h"
#include "extract/arrays/Layouts.h"
#include "extract/arrays/Unflatten.h"
#include "extract/outline/Operands.h"
#include "extract/outline/Parameters.h"
#include "extract/outline/Prune.h"
#include "extract/outline/Shares.h"

#include <isl/map.h>

#include <numeric>

using llvm::ArrayRef;

namespace accel::extract {

namespace {
/// The accesses of one statement that share a reference.
struct Group {
  unsigned Array = 0;
  std::vector<const Subscripted *> Members;

  const Access &first() const { return *Members.front()->Made; }
  bool has(llvm::function_ref<bool(const Access &)> Matches) const {
    return llvm::any_of(Members, [&](const Subscripted *Member) {
      return Matches(*Member->Made);
    });
  }
};

class Assembler {
public:
  Assembler(RegionModel &Model, clang::FunctionDecl &Parent,
            const AstBuilder &Build, Functions &Compiled)
      : Model(Model), Symbols(Model.Symbols), Context(Build.context()),
        Parent(Parent), Build(Build), Compiled(Compiled) {}

  Region run(const RegionDirective &Directive);

private:
  Polynomial addressOf(Base &Object) {
    return Polynomial::symbol(
        extract::addressOf(Object, Symbols, Build, &Parent));
  }
  std::string nameOf(const Polynomial &Poly) {
    return Symbols.formula(Symbols.computed(Symbols.formula(Poly))).name();
  }
  void addArray(const ArrayLayout &From);
  void addFinalValue(const LastValue &Last);
  void assumeOutside(Base &Variable, const ArrayLayout &Array,
                     const isl::set &When);
  void assumeUnreached(Base &Variable);
  void coverLoads(Base &Variable);
  std::vector<Group> groupsOf(const Code &Contents) const;
  Reference referenceOf(const Group &Merged, const Statement &In,
                        ArrayRef<std::string> Dimensions);
  void testGuess(const Subscripted &Range, Code &Contents);
  void addStatement(ModelStatement &From);

  RegionModel &Model;
  SymbolTable &Symbols;
  clang::ASTContext &Context;
  clang::FunctionDecl &Parent;
  const AstBuilder &Build;
  Functions &Compiled;
  Region Result;
  std::vector<ArrayLayout> Layouts;
  llvm::DenseMap<const Access *, std::pair<unsigned, const Subscripted *>>
      ArrayOfAccess;
  /// The region's index for each of the model's loops that has statements.
  std::map<unsigned, unsigned> LoopIndices;
  llvm::DenseSet<const Base *> Written;
  std::vector<Base *> Unreached;
};
} // namespace

void Assembler::addArray(const ArrayLayout &From) {
  Base &Object = *From.Object;
  Array New{.Name = Symbols.uniqueName(From.Spelling),
            .Spelling = From.Spelling,
            .Type = From.Element.isNull()
                        ? ScalarType::Opaque
                        : elementTypeOf(From.Element, Context),
            .ElementBytes = From.ElementBytes,
            .Alignment = From.Alignment,
            .FreshDepth = Object.FreshDepth,
            .LiveOut = Object.LiveOut,
            .Readable = From.Readable};
  for (const Polynomial &Stride : From.Strides)
    New.Strides.push_back(Symbols.formula(Stride));
  if (Object.Is == Base::Kind::Host)
    New.Base = nameOf(addressOf(Object) + From.Origin);
  bool Reads = false;
  bool Writes = false;
  for (const Subscripted &Use : From.Accesses) {
    ArrayOfAccess[Use.Made] = {Result.Arrays.size(), &Use};
    Reads |= Use.Made->Reads;
    Writes |= Use.Made->Writes;
    // The mapper will put this name in the clause that it suggests.
    if (Use.Made->Reduction && !Use.Made->Reduction->Reorderable)
      New.Spelling = From.InClause;
  }
  if (Writes)
    Written.insert(&Object);
  for (const Annotation *Said : From.Annotations) {
    if (Said->Requested)
      New.Requested = Said->Requested;
    New.SkipUpload |= !Reads && (Said->Mapped == MapKind::From ||
                                 Said->Mapped == MapKind::Alloc);
    if (Writes && Said->Mapped == MapKind::To)
      Model.Warnings.push_back(
          {Said->At, "the region writes '" + From.Spelling +
                         "', so it is copied back; map it 'tofrom'"});
  }
  Result.Arrays.push_back(std::move(New));
}

/// { [subscripts] : the region may use that element }
static isl::set elementsOf(const ArrayLayout &Array,
                           const SymbolTable &Symbols) {
  isl::set Elements = Array.Accesses[0].Elements;
  for (const Subscripted &Use : Array.Accesses)
    Elements = Symbols.forSomeInstance(Elements.unite(Use.Elements));
  return Elements;
}

static std::string reached(const Base &Variable) {
  return "a pointer reaches '" + Variable.Spelling + "'";
}

/// Assumes that, in \p When, \p Variable lies outside the part of \p Array that
/// the region uses.
void Assembler::assumeOutside(Base &Variable, const ArrayLayout &Array,
                              const isl::set &When) {
  if (Array.Object->Is != Base::Kind::Host || !Array.Object->Escapes)
    return;
  isl::set Elements = elementsOf(Array, Symbols);
  isl::set Matters = whereAny(Elements).intersect(When);
  if (Matters.is_empty())
    return;
  Expr Low = Symbols.formula(addressOf(*Array.Object) + Array.Origin);
  Expr High = Low + Array.ElementBytes;
  for (auto [Position, Stride] : llvm::enumerate(Array.Strides)) {
    isl::set Values = coordinate(Elements, Position);
    Low = Low + toExpr(least(Values)) * Symbols.formula(Stride);
    High = High + toExpr(greatest(Values)) * Symbols.formula(Stride);
  }
  Expr Begin = Symbols.formula(addressOf(Variable));
  Expr End = Begin + Symbols.formula(Variable.Declared->End);
  Symbols.require(lessEqual(High, Begin) || lessEqual(End, Low), Matters,
                  reached(Variable));
}

/// Assumes that no pointer reaches \p Variable. It is in no array, so the
/// runtime's test for overlap does not cover it.
void Assembler::assumeUnreached(Base &Variable) {
  Expr Begin = Symbols.formula(addressOf(Variable));
  Expr End = Begin + Symbols.formula(Variable.Declared->End);
  auto AssumeApart = [&](const Expr &Address, const Expr &Bytes) {
    Symbols.require(lessEqual(Address + Bytes, Begin) ||
                        lessEqual(End, Address),
                    Symbols.all(), reached(Variable));
  };
  for (Base *Other : Unreached)
    AssumeApart(Symbols.formula(addressOf(*Other)),
                Symbols.formula(Other->Declared->End));
  for (const ArrayLayout &Layout : Layouts)
    assumeOutside(Variable, Layout, Symbols.all());
  for (Symbol Which = 0; Which < Symbols.size(); ++Which)
    if (const std::optional<HostValue> &Host = Symbols[Which].Host;
        Host && Host->Aliased && !(Host->Left == Begin))
      AssumeApart(Host->Left,
                  Context.getTypeSizeInChars(Host->Type).getQuantity());
}

/// A hoisted load is tested not to be written, which would always fail for a
/// tracked \p Variable that the region assigns. The overlap test of the
/// variable's own array replaces that test. Runs that do not use the array get
/// an assumption instead.
void Assembler::coverLoads(Base &Variable) {
  bool IsLoaded = false;
  for (Symbol Which = 0; Which < Symbols.size(); ++Which)
    if (std::optional<HostValue> &Host = Symbols[Which].Host;
        Host && Host->Aliased &&
        Host->Left == Symbols.formula(addressOf(Variable)))
      IsLoaded = Host->IsCovered = true;
  auto Own = llvm::find_if(Layouts, [&](const ArrayLayout &Layout) {
    return Layout.Object == &Variable;
  });
  if (!IsLoaded || Own == Layouts.end())
    return;
  isl::set Unused = Symbols.all().subtract(whereAny(elementsOf(*Own, Symbols)));
  for (const ArrayLayout &Layout : Layouts)
    if (Written.contains(Layout.Object))
      assumeOutside(Variable, Layout, Unused);
}

void Assembler::addFinalValue(const LastValue &Last) {
  Base &Variable = *Last.Variable;
  Written.insert(&Variable);
  if (Variable.Escapes) {
    assumeUnreached(Variable);
    Unreached.push_back(&Variable);
  }
  Result.FinalValues.push_back(
      {nameOf(addressOf(Variable)),
       Context.getTypeSizeInChars(Variable.Type).getQuantity(),
       onParameters(Last.Value)});
}

std::vector<Group> Assembler::groupsOf(const Code &Contents) const {
  std::vector<Group> Groups;
  for (const Access &Made : Contents.Accesses) {
    auto [Array, Own] = ArrayOfAccess.lookup(&Made);
    if (!Own || Own->Elements.is_empty())
      continue;
    auto Same = llvm::find_if(Groups, [&](const Group &Old) {
      const Access &Other = Old.first();
      if (Old.Array != Array || Old.Members[0]->IsView != Own->IsView)
        return false;
      return Own->IsView
                 ? Other.Reduction.has_value() == Made.Reduction.has_value()
                 : Other.Address.Poly == Made.Address.Poly &&
                       Other.Bytes == Made.Bytes;
    });
    if (Same == Groups.end())
      Groups.push_back({Array, {Own}});
    else
      Same->Members.push_back(Own);
  }
  return Groups;
}

Reference Assembler::referenceOf(const Group &Merged, const Statement &In,
                                 ArrayRef<std::string> Dimensions) {
  const Subscripted &First = *Merged.Members.front();
  const Array &Of = Result.Arrays[Merged.Array];
  Reference New{.Array = Merged.Array,
                .IsView = First.IsView,
                .Reads = Merged.has([](auto &Made) { return Made.Reads; }),
                .Writes = Merged.has([](auto &Made) { return Made.Writes; }),
                .Offset = First.Field,
                .Bytes = First.IsView ? Of.ElementBytes : First.Made->Bytes,
                .Type = elementTypeOf(First.Made->Type, Context),
                .Reduction = First.Made->Reduction};
  isl::set Elements = isl::set::empty(First.Elements.space());
  isl::set Possible = Symbols.none();
  isl::set Certain = Symbols.none();
  for (const Subscripted *Member : Merged.Members) {
    const Access &Made = *Member->Made;
    Elements = Elements.unite(Member->Elements);
    Possible = Possible.unite(Made.Where);
    if (Made.Writes == New.Writes)
      Certain = Certain.unite(Made.Where);
    if (elementTypeOf(Made.Type, Context) != New.Type ||
        Made.Bytes != New.Bytes)
      New.Type = ScalarType::Opaque;
    if (!Made.Reduction || !New.Reduction ||
        Made.Reduction->Op != New.Reduction->Op ||
        Made.Reduction->Depth != New.Reduction->Depth ||
        Made.Reduction->Reorderable != New.Reduction->Reorderable ||
        Made.Reduction->Exact != New.Reduction->Exact ||
        Made.Position != First.Made->Position ||
        (New.IsView && !Made.AtomicFlag))
      New.Reduction.reset();
  }
  // Partial results are combined with aligned accesses and atomics, so an
  // accumulator must be an aligned number.
  if (!New.Reads || !New.Writes || New.Type == ScalarType::Opaque ||
      std::gcd(Of.Alignment, New.Offset) < New.Bytes)
    New.Reduction.reset();
  New.Must = !New.IsView &&
             Symbols.never(Symbols.forSomeData(Possible).subtract(Certain));
  New.Access = isl::manage(isl_map_set_tuple_name(
      lift(joined(Elements), Dimensions, In.Name).release(), isl_dim_out,
      Of.Name.c_str()));
  return New;
}

/// Resolves each update's position to a reference. An update stops being a
/// reduction if the same instance may also use its accumulator in another way.
static void checkUpdates(Statement &In, ArrayRef<Group> Groups) {
  for (auto [Own, Merged] : llvm::zip(In.References, Groups)) {
    if (!Own.Reduction)
      continue;
    if (const clang::VarDecl *Position = Merged.first().Position) {
      const Group *Recorded =
          llvm::find_if(Groups, [&](const Group &Candidate) {
            return Candidate.Members.size() == 1 &&
                   Candidate.first().Pointer == Position;
          });
      if (Recorded == Groups.end() || In.References.size() < 2) {
        Own.Reduction.reset();
        continue;
      }
      Own.Reduction->Position = Recorded - Groups.begin();
    }
    for (const Reference &Other : In.References)
      if (Own.Reduction && &Other != &Own && Other.Array == Own.Array &&
          Other.Offset < Own.Offset + Own.Bytes &&
          Own.Offset < Other.Offset + Other.Bytes &&
          !(Other.Reduction && Other.Reduction->Op == Own.Reduction->Op) &&
          !Other.Access.is_disjoint(Own.Access))
        Own.Reduction.reset();
  }
}

static std::optional<Product>
factorsOf(const Code &Contents, const Statement &In, ArrayRef<Group> Groups) {
  if (!Contents.Factors)
    return std::nullopt;
  llvm::SmallVector<unsigned, 3> Indices;
  for (const clang::Expr *Source : *Contents.Factors)
    for (auto [Index, Merged] : llvm::enumerate(Groups))
      if (Merged.has(
              [&](const Access &Made) { return Made.Source == Source; }) &&
          !In.References[Index].IsView &&
          In.References[Index].Writes == Indices.empty())
        Indices.push_back(Index);
  if (Indices.size() != 3 || !In.References[Indices[0]].Reduction ||
      llvm::count_if(In.References, std::mem_fn(&Reference::Writes)) != 1)
    return std::nullopt;
  return Product{Indices[0], Indices[1], Indices[2]};
}

/// Whether each update that all shares of \p In make to one element has become
/// a reference that can be given a private copy.
static bool canCombineShares(const Statement &In, ArrayRef<Group> Groups) {
  for (auto [Own, Merged] : llvm::zip(In.References, Groups))
    if (Own.Writes &&
        Merged.has([](const Access &Made) { return !Made.ComputesOffset; }) &&
        (Own.IsView || !Own.Reduction))
      return false;
  return true;
}

/// Makes the statement abandon the run if \p Range leaves its guessed extent.
void Assembler::testGuess(const Subscripted &Range, Code &Contents) {
  clang::QualType Word = Build.int64Type();
  auto Bound = [&](const Polynomial &Offset) {
    return polynomialCode(Build, &Parent, Contents, Offset);
  };
  clang::BinaryOperator &Sum = *Range.Made->Sum;
  Sum.setRHS(Build.call(
      Build.externalFunction(marker::WithinFunction, Word, {Word, Word, Word}),
      {Sum.getRHS(), Bound(Range.Guessed->Begin),
       Bound(Range.Guessed->End - Range.Made->Bytes)}));
  Result.Speculates = true;
}

void Assembler::addStatement(ModelStatement &From) {
  Code &Contents = From.Contents;
  Statement New{.Name = Symbols.uniqueName(
                    "S" + std::to_string(Result.Statements.size())),
                .Where = locationOf(From.At, Context),
                .Cost = std::max<int64_t>(Contents.Cost, 1),
                .HasLoop = !Contents.Loops.empty()};
  std::vector<std::string> Dimensions;
  for (unsigned Index : From.Loops) {
    auto [Entry, IsNew] = LoopIndices.try_emplace(Index, Result.Loops.size());
    if (IsNew)
      Result.Loops.push_back(Model.Loops[Index].Described);
    New.Loops.push_back(Entry->second);
    Dimensions.push_back(Symbols[Model.Loops[Index].Dimension].Name);
  }
  New.Domain = lift(From.Domain, Dimensions, New.Name).domain().coalesce();

  std::vector<Group> Groups = groupsOf(Contents);
  std::vector<Binding> Bindings;
  for (auto [Index, Merged] : llvm::enumerate(Groups)) {
    New.References.push_back(referenceOf(Merged, New, Dimensions));
    for (const Subscripted *Member : Merged.Members) {
      const Access &Made = *Member->Made;
      if (Member->Guessed)
        testGuess(*Member, Contents);
      Polynomial Shift = (Made.ComputesOffset ? 0 : Made.Address.Poly) -
                         Layouts[Merged.Array].Origin;
      Bindings.push_back({Made.Pointer, static_cast<unsigned>(Index),
                          Member->IsView && Shift != 0
                              ? polynomialCode(Build, &Parent, Contents, Shift)
                              : nullptr});
    }
  }
  checkUpdates(New, Groups);
  New.Factors = factorsOf(Contents, New, Groups);
  for (const auto &[Which, Variable] : Contents.Operands) {
    // An operand is passed in every instance, so make it 0 where it is
    // undefined.
    isl::pw_aff Operand = Symbols[Which].Function;
    Operand = Operand.union_add(
        Symbols.function(0).subtract_domain(Operand.domain()));
    New.Operands.push_back(
        lift(Operand.gist(From.Domain), Dimensions, New.Name));
  }

  std::vector<clang::VarDecl *> Atomic;
  for (auto [Own, Merged] : llvm::zip(New.References, Groups))
    if (Own.IsView && Own.Reduction && Own.Reduction->Reorderable)
      for (const Subscripted *Member : Merged.Members)
        Atomic.push_back(Member->Made->AtomicFlag);
  New.Function = Compiled.addStatement(Contents, Bindings, Groups.size());
  if (!Atomic.empty())
    New.AtomicFunction =
        Compiled.addStatement(Contents, Bindings, Groups.size(), Atomic);
  if (Contents.Shares.Flag && canCombineShares(New, Groups)) {
    New.SharedFunction = Compiled.addStatement(
        Contents, Bindings, Groups.size(), {}, /*IsShared=*/true);
    New.SharedLoops = Contents.Shares.Operands.size() / 2;
  }
  Result.Statements.push_back(std::move(New));
}

/// Restricts piecewise subscripts to the assumptions. Outside those the pieces
/// may overlap, and the access would not be a function.
static void restrictToAssumptions(Region &Result) {
  for (Statement &Stmt : Result.Statements)
    for (Reference &Own : Stmt.References) {
      auto IsFunction = [&] {
        return Own.IsView || Own.Access.is_single_valued();
      };
      if (IsFunction())
        continue;
      for (const Assumption &Given : Result.Assumptions)
        if (Given.Holds)
          Own.Access = Own.Access.intersect_params(*Given.Holds).coalesce();
      if (!IsFunction())
        throw Refusal{{},
                      "a subscript of '" + Result.Arrays[Own.Array].Spelling +
                          "' is too complex; simplify it"};
    }
}

Region Assembler::run(const RegionDirective &Directive) {
  std::vector<LastValue> LastValues = prune(Model);
  if (Model.Statements.size() > limit::Statements)
    throw tooMany({}, limit::Statements, "statements");
  if (Model.FirstOpaqueLoop &&
      llvm::all_of(Model.Statements, [](const ModelStatement &Stmt) {
        return Stmt.Loops.empty();
      }))
    throw *Model.FirstOpaqueLoop;

  findShares(Model, Build, &Parent);
  unflattenLoops(Model, Build, &Parent);
  for (const ModelStatement &Stmt : Model.Statements)
    for (const Access &Made : Stmt.Contents.Accesses)
      Made.object().FreshDepth =
          std::min<unsigned>(Made.object().FreshDepth, Stmt.Loops.size());
  Layouts = findLayouts(Model, Context, Directive.MayBeInData);
  for (const ArrayLayout &Layout : Layouts)
    addArray(Layout);
  for (clang::VarDecl *Table : Model.Tables)
    Compiled.addTable(Table);
  for (ModelStatement &Stmt : Model.Statements)
    addStatement(Stmt);
  for (const LastValue &Last : LastValues)
    addFinalValue(Last);
  // A pointer to a privatized variable would see the original, not the copy.
  for (Base &Object : Model.Bases)
    if (Object.IsPrivatized && Object.Is == Base::Kind::Host &&
        Object.Escapes && Object.Declared && !Object.IsPointee &&
        llvm::none_of(Layouts, [&](const ArrayLayout &Own) {
          return Own.Object == &Object;
        }))
      assumeUnreached(Object);

  for (Base &Object : Model.Bases) {
    Compiled.addCopy(Object, Written.contains(&Object));
    if (Object.IsTracked && Object.Address && Written.contains(&Object))
      coverLoads(Object);
  }
  if (Model.IfClause)
    Result.Assumptions.push_back(
        {.Test = Expr::variable(Symbols[*Model.IfClause].Name),
         .Failure = "the 'if' clause is false",
         .IsIfClause = true});
  for (const Assumption &Assumed : Symbols.assumptions()) {
    if (Assumed.Test.is(0) || (Assumed.Holds && Assumed.Holds->is_empty()))
      throw Refusal{{}, Assumed.Failure};
    Result.Assumptions.push_back(Assumed);
  }
  restrictToAssumptions(Result);
  Result.TileSizes = Directive.Own.TileSizes;
  Result.ThreadCounts = Directive.Own.ThreadCounts;
  addParameters(Result, Symbols, Context, Compiled);
  return std::move(Result);
}

Region assemble(RegionModel &Model, const RegionDirective &Directive,
                clang::FunctionDecl &Parent, const AstBuilder &Build,
                Functions &Compiled) {
  return Assembler(Model, Parent, Build, Compiled).run(Directive);
}

} // namespace accel::extract
