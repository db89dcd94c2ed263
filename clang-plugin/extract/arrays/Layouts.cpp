// Chooses the layout of each array, and the subscripts of its accesses.

#include "extract/arrays/Layouts.h"

#include "extract/arrays/Delinearize.h"
#include "extract/arrays/Fields.h"
#include "extract/arrays/Shifts.h"

#include "llvm/ADT/MapVector.h"

#include <isl/set.h>

#include <numeric>

using clang::QualType;
using llvm::ArrayRef;

namespace accel::extract {

namespace {
/// Finds the layout for one group of accesses.
class LayoutFinder {
public:
  LayoutFinder(SymbolTable &Symbols, const clang::ASTContext &Context,
               bool HasData, Base &Object, const std::optional<Member> &Within,
               const FieldGroup &Group);

  /// Returns several layouts if the array is only read, with strides that do
  /// not agree.
  std::vector<ArrayLayout> run();

private:
  int64_t bytesOf(QualType Type) const {
    return Context.getTypeSizeInChars(Type).getQuantity();
  }
  bool fitsElements(int64_t Size) const;
  void chooseElement(QualType Declared);
  std::optional<Extent> fallbackExtent(const Access &Made);
  void addOffset(const Access &Made);
  Offset flattened(Offset Flat);
  std::optional<isl::set> clamp(const Extent &Bounds, const Offset &Flat,
                                ArrayRef<Polynomial> Subscripts,
                                ArrayRef<Polynomial> Strides);
  std::optional<ArrayLayout> layoutFor(ArrayRef<size_t> Which,
                                       const std::vector<Polynomial> &Strides);
  bool mustOverlap(ArrayRef<Polynomial> Strides);
  void equateStrides();
  void assumeDistinct(const ArrayLayout &Array);
  void assumeConfined(const Access &Made);

  SymbolTable &Symbols;
  const clang::ASTContext &Context;
  bool HasData;
  const FieldGroup &Group;
  ArrayRef<Access *> Accesses;
  std::vector<Offset> Offsets;
  /// What the results have in common.
  ArrayLayout Common;
  /// The extent, if the declaration or a clause gives it.
  std::optional<Extent> Known;
  bool IsWritten = false;
};
} // namespace

LayoutFinder::LayoutFinder(SymbolTable &Symbols,
                           const clang::ASTContext &Context, bool HasData,
                           Base &Object, const std::optional<Member> &Within,
                           const FieldGroup &Group)
    : Symbols(Symbols), Context(Context), HasData(HasData), Group(Group),
      Accesses(Group.Accesses) {
  Common.Object = &Object;
  Common.Origin = Within ? Within->Offset : 0;
  Common.Spelling = Within ? Within->Spelling : Object.Spelling;
  Common.InClause = Common.Spelling.starts_with('*')
                        ? "(" + Common.Spelling + ")"
                        : Common.Spelling;
  Common.InClause += Within ? Within->Accessor : Object.Accessor;
  std::vector<Extent> Sections;
  for (const Annotation &Said : Object.Annotations) {
    if (Within && Said.Within &&
        !Within->overlaps(Said.Within->Offset, Said.Within->Bytes))
      continue;
    Common.Annotations.push_back(&Said);
    if (Said.Section && Said.Within.has_value() == Within.has_value() &&
        !llvm::is_contained(Sections, *Said.Section))
      Sections.push_back(*Said.Section);
  }
  if (Sections.size() == 1)
    Known = {Sections[0].Begin - Common.Origin,
             Sections[0].End - Common.Origin};
  else if (Within && !Object.IsPointee)
    Known = {0, Within->Bytes};
  else if (!Within)
    Known = Object.Declared;
  Common.Origin += Group.Offset;
  if (Known)
    Known = {Known->Begin - Group.Offset, Known->End - Group.Offset};
  IsWritten = llvm::any_of(Accesses, [](Access *Made) { return Made->Writes; });
  chooseElement(
      Object.holdsOffset()
          ? Context.LongLongTy
          : Context.getBaseElementType(Within ? Within->Type : Object.Type));
  for (Access *Made : Accesses) {
    // A member's type does not show that its struct is packed.
    if (Within)
      Common.Alignment = std::min(Common.Alignment, Made->Address.Alignment);
    addOffset(*Made);
  }
}

static int64_t modulo(int64_t Number, int64_t Size) {
  return (Number % Size + Size) % Size;
}

/// Whether each access stays within one element of \p Size bytes, at a constant
/// offset.
bool LayoutFinder::fitsElements(int64_t Size) const {
  return Size > 0 && llvm::all_of(Accesses, [&](const Access *Made) {
           Polynomial Bytes = Made->Address.Poly - Common.Origin;
           return (Bytes - Bytes.constantTerm()).content() % Size == 0 &&
                  modulo(Bytes.constantTerm(), Size) + Made->Bytes <= Size;
         });
}

void LayoutFinder::chooseElement(QualType Declared) {
  const Access *Widest = *llvm::max_element(
      Accesses, [](Access *A, Access *B) { return A->Bytes < B->Bytes; });
  llvm::SmallVector<QualType, 2> Candidates = {Declared, Widest->Type};
  if (Group.Stride > 0)
    Candidates = {Widest->Type};
  // An accumulator must be a whole element, whatever else is accessed.
  if (!Group.Accumulator.isNull())
    Candidates = {Group.Accumulator};
  for (QualType Type : Candidates)
    if (!Type->isIncompleteType() && !Type->isFunctionType() &&
        fitsElements(bytesOf(Type))) {
      Common.Element = Type;
      Common.ElementBytes = bytesOf(Type);
      Common.Alignment = Context.getTypeAlignInChars(Type).getQuantity();
      return;
    }
  int64_t Size = 0;
  for (const Access *Made : Accesses)
    Size = std::gcd(std::gcd(Size, Made->Bytes),
                    (Made->Address.Poly - Common.Origin).content());
  Common.ElementBytes = Size;
  Common.Alignment =
      std::gcd(Size, Context.getTypeAlignInChars(Widest->Type).getQuantity());
}

void LayoutFinder::addOffset(const Access &Made) {
  int64_t Size = Common.ElementBytes;
  Offset Flat{
      Made.Address.Poly - Common.Origin, Made.Address.Rows,
      Made.Where.intersect(Made.Address.InBounds.value_or(Symbols.all()))};
  Flat.Bytes = Flat.Bytes - modulo(Flat.Bytes.constantTerm(), Size);
  if (Group.Stride > 0) {
    Polynomial Struct = Flat.Bytes.quotient(Group.Stride);
    for (const Row &Outer : Flat.Rows)
      if (Outer.Stride.content() % Group.Stride == 0)
        Struct = Struct - Outer.Index * Outer.Stride.quotient(Group.Stride);
    Flat.Rows.push_back({Group.Stride, Struct});
  }
  if (Made.Bytes > Size) {
    Polynomial Part = Polynomial::symbol(Symbols.data());
    Flat.Bytes = Flat.Bytes + Size * Part;
    Flat.Where = Flat.Where.intersect(Symbols.atLeast(Part, 0))
                     .intersect(Symbols.below(Part, Made.Bytes / Size));
  }
  Offsets.push_back(std::move(Flat));
}

/// An extent for a subscript that nothing else bounds: the known one, or that
/// of the mapping at run time.
std::optional<Extent> LayoutFinder::fallbackExtent(const Access &Made) {
  const Base &Object = *Common.Object;
  if (Known)
    return Known;
  if (!HasData || !Object.IsPointee)
    return std::nullopt;
  Expr Address =
      Symbols.formula(Polynomial::symbol(*Object.Address) + Common.Origin);
  auto Elements = [&](bool After) {
    Symbol Bytes = Symbols.parameter(
        "mapped " + Address.str() + " " + std::to_string(After),
        {.From = HostValue::Source::Mapped,
         .Spelling = "the mapped bytes of " + Common.Spelling,
         .Left = Address,
         .Right = After});
    return Symbols.computed(
        floorDiv(Expr::variable(Symbols[Bytes].Name), Common.ElementBytes));
  };
  Polynomial Before = Elements(false);
  Polynomial After = Elements(true);
  Symbols.exclude(Made.Where.intersect(Symbols.below(After, 1)),
                  "no data directive gives the extent of '" + Common.Spelling +
                      "'; name it in a 'map' clause");
  return Extent{Before * -Common.ElementBytes, After * Common.ElementBytes};
}

/// \p Flat as a single subscript. One that is not affine is replaced by a data
/// symbol with the same bounds.
Offset LayoutFinder::flattened(Offset Flat) {
  Flat.Rows.clear();
  if (Symbols.isAffine(Flat.Bytes))
    return Flat;
  auto Range =
      Symbols.bounds(Flat.Bytes.quotient(Common.ElementBytes), Flat.Where);
  Polynomial Index = Polynomial::symbol(Symbols.data());
  if (Range)
    Flat.Where =
        Flat.Where
            .intersect(Symbols.atLeast(Index, Symbols.computed(Range->first)))
            .intersect(Symbols.atLeast(Symbols.computed(Range->second), Index));
  Flat.Bytes = Index * Common.ElementBytes;
  return Flat;
}

/// The constraint that the outermost subscript is inside \p Bounds. Absent
/// unless that is equivalent to the whole offset being inside.
std::optional<isl::set> LayoutFinder::clamp(const Extent &Bounds,
                                            const Offset &Flat,
                                            ArrayRef<Polynomial> Subscripts,
                                            ArrayRef<Polynomial> Strides) {
  // In a field's array, the outermost subscript counts whole structs.
  const int64_t Before = Strides.size() > 1 ? Group.Offset : 0;
  std::optional<Polynomial> Begin =
      (Bounds.Begin + Before).exactQuotient(Strides[0]);
  std::optional<Polynomial> End =
      (Bounds.End + Before).exactQuotient(Strides[0]);
  if (Strides.size() == 1) {
    Expr Size = Common.ElementBytes;
    if (!Begin)
      Begin = Symbols.computed(floorDiv(Symbols.formula(Bounds.Begin), Size));
    if (!End)
      End = Symbols.computed(ceilDiv(Symbols.formula(Bounds.End), Size));
  }
  if (!Begin || !End)
    return std::nullopt;
  for (size_t Inner = 1; Inner < Strides.size(); ++Inner) {
    std::optional<isl::set> Outside =
        outsideRow(Symbols, Subscripts[Inner], Strides, Inner);
    if (!Outside || !Symbols.never(Outside->intersect(Flat.Where)))
      return std::nullopt;
  }
  return Symbols.atLeast(Subscripts[0], *Begin)
      .intersect(Symbols.below(Subscripts[0], *End));
}

/// The layout with \p Strides for the accesses \p Which, unless one of them
/// cannot be delinearized so.
std::optional<ArrayLayout>
LayoutFinder::layoutFor(ArrayRef<size_t> Which,
                        const std::vector<Polynomial> &Strides) {
  ArrayLayout Result = Common;
  Result.Strides = Strides;
  Result.Readable = Known.has_value();
  for (size_t Index : Which) {
    Access &Made = *Accesses[Index];
    Offset Flat =
        Strides.size() > 1 ? Offsets[Index] : flattened(Offsets[Index]);
    auto Subscripts = Strides.empty() ? std::vector<Polynomial>()
                                      : subscriptsOf(Symbols, Flat, Strides);
    if (!Subscripts)
      return std::nullopt;
    std::vector<isl::pw_aff> Functions;
    for (const Polynomial &Subscript : *Subscripts)
      Functions.push_back(Symbols.function(Subscript));
    bool IsView = Symbols.isData(Flat.Bytes) || Made.ComputesOffset;
    isl::set Where = Flat.Where;
    if (!Strides.empty() && Known && (IsView || Symbols.isData(Where))) {
      std::optional<isl::set> Inside =
          clamp(*Known, Flat, *Subscripts, Strides);
      Where = Inside && (IsView || Known == Common.Object->Declared)
                  ? Where.intersect(*Inside)
                  : Where;
      Result.Readable &= Where.get() != Flat.Where.get();
    }
    isl::set Elements = Symbols.forSomeData(image(Where, Functions));
    std::optional<Extent> Guessed;
    if (IsView && !isBounded(Elements)) {
      if (!Known && Common.Origin == 0 && Made.ComputesOffset)
        Guessed = Common.Object->Promised;
      std::optional<Extent> Bounds = Guessed ? Guessed : fallbackExtent(Made);
      if (!Bounds)
        throw Refusal{Made.At,
                      "the subscript of " + quoted(Made.Source, Context) +
                          " depends on data, and the extent of '" +
                          Common.Spelling + "' is not known; add 'map(" +
                          (IsWritten ? "tofrom: " : "to: ") + Common.InClause +
                          "[0:length])' to the pragma"};
      std::optional<isl::set> Inside =
          clamp(*Bounds, Flat, *Subscripts, Strides);
      if (!Inside)
        return std::nullopt;
      Elements =
          Symbols.forSomeData(image(Where.intersect(*Inside), Functions));
    }
    Result.Accesses.push_back(
        {&Made, Elements, IsView,
         IsView ? 0
                : modulo(Made.Address.Poly.constantTerm() - Common.Origin,
                         Common.ElementBytes),
         Guessed});
  }
  return Result;
}

/// Whether the entry test that rows are distinct is certain to fail with
/// \p Strides.
bool LayoutFinder::mustOverlap(ArrayRef<Polynomial> Strides) {
  bool AreNested =
      llvm::all_of(llvm::seq<size_t>(1, Strides.size()), [&](size_t Inner) {
        return Strides[Inner - 1].exactQuotient(Strides[Inner]).has_value();
      });
  if (!AreNested)
    return llvm::none_of(Offsets, [&](const Offset &Flat) {
      return findStrides(Symbols, Flat, Common.ElementBytes).size() >=
             Strides.size();
    });
  // Only constant strides have a fallback: the flat offset, which is affine.
  if (!Strides[0].constant())
    return false;
  // Manually unrolled code repeats the same query many times.
  std::map<std::pair<size_t, Polynomial>, isl::set> Asked;
  for (const Offset &Flat : Offsets) {
    auto Subscripts = subscriptsOf(Symbols, Flat, Strides);
    if (!Subscripts || Symbols.isData(Flat.Where) || Symbols.isData(Flat.Bytes))
      continue;
    for (size_t Inner = 1; Inner < Strides.size(); ++Inner) {
      const Polynomial &Subscript = (*Subscripts)[Inner];
      isl::set &Earlier = Asked[{Inner, Subscript}];
      if (!Earlier.is_null() &&
          isl_set_plain_is_equal(Earlier.get(), Flat.Where.get()) ==
              isl_bool_true)
        continue;
      Earlier = Flat.Where;
      if (Symbols.isInevitable(*outsideRow(Symbols, Subscript, Strides, Inner),
                               Flat.Where))
        return true;
    }
  }
  return false;
}

/// If one access has the stride `c` for a counter and another `heads * size`,
/// assumes that they are equal, and uses the product in both.
void LayoutFinder::equateStrides() {
  std::map<Symbol, Polynomial> Products;
  for (const Offset &Flat : Offsets)
    for (Symbol Counter : Symbols.variables(Flat.Bytes))
      if (Polynomial Step = Flat.Bytes.coefficientOf(Counter);
          Step.degree() > 1 && Step.terms().size() == 1)
        Products.try_emplace(Counter, Step);
  for (const auto &[Counter, Long] : Products)
    for (size_t Index : llvm::seq(Offsets.size())) {
      const Polynomial Short = Offsets[Index].Bytes.coefficientOf(Counter);
      if (Short.degree() != 1 || Short.terms().size() != 1)
        continue;
      const Symbol Name = Short.leadingTerm().first[0];
      const auto Product = Long.exactQuotient(Short.leadingTerm().second);
      if (!Product || Long.coefficientOf(Name) != 0 ||
          !mustOverlap(findStrides(Symbols, Offsets, Common.ElementBytes)))
        continue;
      std::vector<Offset> Rewritten = Offsets;
      const Polynomial Change = *Product - Polynomial::symbol(Name);
      for (Offset &Own : Rewritten)
        Own.Bytes = Own.Bytes + Own.Bytes.coefficientOf(Name) * Change;
      std::swap(Offsets, Rewritten);
      if (mustOverlap(findStrides(Symbols, Offsets, Common.ElementBytes))) {
        std::swap(Offsets, Rewritten);
        continue;
      }
      Symbols.require(equal(Symbols.formula(Change), 0), Symbols.all(),
                      "'" + Common.Spelling + "' has rows of two lengths");
      return;
    }
}

/// Assumes that each stride exceeds the span of the subscripts inside it. An
/// array that is only read just needs positive strides.
void LayoutFinder::assumeDistinct(const ArrayLayout &Array) {
  const std::vector<Polynomial> &Strides = Array.Strides;
  if (Strides.size() < 2)
    return;
  std::optional<isl::set> Union;
  for (const Subscripted &Element : Array.Accesses) {
    isl::set Own = Symbols.forSomeInstance(Element.Elements);
    if (!Union || !Own.is_subset(*Union))
      Union = Union ? Union->unite(Own).coalesce() : Own;
  }
  isl::set Touched = whereAny(*Union);
  std::string Name = "'" + Array.Spelling + "'";
  if (!IsWritten) {
    for (const Polynomial &Stride : Strides)
      Symbols.require(less(0, Symbols.formula(Stride)), Touched,
                      "a stride of " + Name + " is not positive");
    return;
  }
  Expr Span = Array.ElementBytes;
  bool IsProven = true;
  for (size_t Inner = Strides.size(); Inner-- > 1;) {
    isl::set Values = coordinate(*Union, Inner).coalesce();
    Symbol Subscript = Symbols.data();
    std::optional<isl::set> Outside =
        outsideRow(Symbols, Polynomial::symbol(Subscript), Strides, Inner);
    IsProven &= Outside && Symbols.never(Outside->intersect(
                               asSymbol(Values, Symbols[Subscript].Name)));
    if (IsProven) {
      Span = Symbols.formula(Strides[Inner - 1]);
      continue;
    }
    Span = Span + (toExpr(greatest(Values)) - toExpr(least(Values))) *
                      Symbols.formula(Strides[Inner]);
    Symbols.require(
        lessEqual(Span, Symbols.formula(Strides[Inner - 1])), Touched,
        "a subscript runs from one row of " + Name + " into the next");
  }
}

/// Assumes that \p Made is within the private sections of its array.
void LayoutFinder::assumeConfined(const Access &Made) {
  ArrayRef<Block> Sections = Common.Object->Confined;
  if (Sections.empty() || Symbols.isData(Made.Address.Poly))
    return;
  std::string Failure =
      "'" + Common.Spelling + "' is used outside its private section";
  if (Sections.size() == 1) {
    for (const Polynomial &Margin : Sections[0].margins(Made))
      Symbols.commit({{Margin, Made.Where, Failure}}, Made.Where);
    return;
  }
  isl::set Uncovered = Made.Where;
  for (const Block &Section : Sections)
    Uncovered = Uncovered.intersect(
        Section.outside(Made, Symbols).value_or(Symbols.none()));
  Symbols.exclude(Uncovered, Failure);
}

std::vector<ArrayLayout> LayoutFinder::run() {
  for (const Access *Made : Accesses)
    assumeConfined(*Made);
  std::vector<size_t> All(Accesses.size());
  std::iota(All.begin(), All.end(), 0);
  if (llvm::all_of(Offsets, [](const Offset &Flat) { return Flat.Bytes == 0; }))
    return {*layoutFor(All, {})};

  int64_t Size = Common.ElementBytes;
  if (IsWritten)
    equateStrides();
  std::vector<std::pair<std::vector<Polynomial>, std::vector<size_t>>> Groups =
      {{findStrides(Symbols, Offsets, Size), All}};
  if (!IsWritten && Groups[0].first.size() > 2) {
    std::map<std::vector<Polynomial>, std::vector<size_t>> Own;
    for (size_t Index : All)
      Own[findStrides(Symbols, Offsets[Index], Size)].push_back(Index);
    if (!Own.contains(Groups[0].first))
      Groups.assign(Own.begin(), Own.end());
  }
  std::vector<ArrayLayout> Result;
  for (const auto &[Strides, Which] : Groups) {
    std::optional<ArrayLayout> Array;
    if (!IsWritten)
      Array = layoutFor(Which, Strides);
    else if (!mustOverlap(Strides))
      Array = layoutFor(Which, withShiftStrides(Symbols, Offsets, Strides));
    Result.push_back(Array ? *Array : layoutFor(Which, {Size}).value());
    assumeDistinct(Result.back());
  }
  return Result;
}

/// The accesses to each member, if all are to members that do not overlap.
static std::map<int64_t, std::vector<Access *>>
byMember(ArrayRef<Access *> Accesses) {
  std::map<int64_t, std::vector<Access *>> Members;
  for (Access *Made : Accesses) {
    if (!Made->Address.Within)
      return {};
    Members[Made->Address.Within->Offset].push_back(Made);
  }
  int64_t End = std::numeric_limits<int64_t>::min();
  for (const auto &[Begin, Own] : Members) {
    int64_t Bytes = Own[0]->Address.Within->Bytes;
    if (Begin < End || llvm::any_of(
                           Own,
                           [&](const Access *Made) {
                             return Made->Address.Within->Bytes != Bytes;
                           }))
      return {};
    End = Begin + Bytes;
  }
  return Members;
}

std::vector<ArrayLayout> findLayouts(RegionModel &Model,
                                     const clang::ASTContext &Context,
                                     bool HasData) {
  llvm::MapVector<Base *, std::vector<Access *>> ByBase;
  for (ModelStatement &Stmt : Model.Statements)
    for (Access &Made : Stmt.Contents.Accesses)
      if (Made.Bytes > 0)
        ByBase[&Made.object()].push_back(&Made);
  std::vector<ArrayLayout> Result;
  for (const auto &[Object, Accesses] : ByBase) {
    auto Add = [&](const std::optional<Member> &Within,
                   ArrayRef<Access *> Own) {
      for (const FieldGroup &Group :
           groupByField(Model.Symbols, Context, *Object, Within, Own))
        llvm::append_range(Result, LayoutFinder(Model.Symbols, Context, HasData,
                                                *Object, Within, Group)
                                       .run());
    };
    auto Members = byMember(Accesses);
    if (Members.empty())
      Add(std::nullopt, Accesses);
    for (const auto &[Begin, Own] : Members)
      Add(Own[0]->Address.Within, Own);
    if (Result.size() > limit::Arrays)
      throw tooMany({}, limit::Arrays, "arrays and scalars");
  }
  return Result;
}

} // namespace accel::extract
