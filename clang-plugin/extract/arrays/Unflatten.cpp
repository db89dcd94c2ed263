// Splits collapsed loops.

#include "extract/arrays/Unflatten.h"

#include "extract/outline/Operands.h"

namespace accel::extract {

namespace {
/// Splits one loop, if that is needed and possible.
class Splitter {
public:
  Splitter(RegionModel &Model, unsigned Index);

  /// The length of the rows that the loop's accesses run through.
  std::optional<Polynomial> rowLength() const;
  bool isSeparable() const;
  void split(const Polynomial &Length, const AstBuilder &Build,
             clang::DeclContext *Owner);

private:
  std::optional<Polynomial> rowLength(const Access &Flat) const;
  bool depends(Symbol Which) const;
  bool isSeparable(const isl::set &Set) const;

  RegionModel &Model;
  SymbolTable &Symbols;
  unsigned Index;
  const ModelLoop Original;
  std::vector<ModelStatement *> Inside;
};
} // namespace

Splitter::Splitter(RegionModel &Model, unsigned Index)
    : Model(Model), Symbols(Model.Symbols), Index(Index),
      Original(Model.Loops[Index]) {
  for (ModelStatement &Stmt : Model.Statements)
    if (llvm::is_contained(Stmt.Loops, Index))
      Inside.push_back(&Stmt);
}

static bool shareSymbol(const Polynomial &A, const Polynomial &B) {
  for (const auto &[Product, Coefficient] : A.terms())
    for (Symbol Factor : Product)
      if (B.coefficientOf(Factor) != 0)
        return true;
  return false;
}

std::optional<Polynomial> Splitter::rowLength(const Access &Flat) const {
  Polynomial Step = Flat.Address.Poly.coefficientOf(Original.Dimension);
  const Polynomial &TripCount = *Original.TripCount;
  std::optional<Polynomial> Shortest;
  bool IsWritten = false;
  bool SpansOneRow = false;
  auto Consider = [&](const Polynomial &Stride, bool IsTyped) {
    std::optional<Polynomial> Length = Stride.exactQuotient(Step);
    if (Length && *Length != 0 && *Length != 1 &&
        Length->leadingTerm().second > 0 && (IsTyped || !Length->constant()) &&
        (!Shortest || Shortest->exactQuotient(*Length)))
      Shortest = Length;
  };
  for (const ModelStatement &Stmt : Model.Statements)
    for (const Access &Other : Stmt.Contents.Accesses) {
      if (&Other.object() != &Flat.object() ||
          (Other.Address.Within && Flat.Address.Within &&
           !Other.Address.Within->overlaps(Flat.Address.Within->Offset, 1)))
        continue;
      IsWritten |= Other.Writes;
      const Polynomial &Offset = Other.Address.Poly;
      for (const Row &Typed : Other.Address.Rows)
        Consider(Typed.Stride, true);
      std::vector<Symbol> Varying = Symbols.variables(Offset);
      for (Symbol Which : Varying)
        Consider(Offset.coefficientOf(Which), false);
      for (unsigned Around : Stmt.Loops)
        if (const ModelLoop &Own = Model.Loops[Around];
            Varying.size() > 1 && Offset.coefficientOf(Own.Dimension) == Step)
          SpansOneRow |= !Own.TripCount || *Own.TripCount == TripCount ||
                         shareSymbol(*Own.TripCount, TripCount);
    }
  if (!IsWritten || !Shortest || TripCount == *Shortest)
    return std::nullopt;
  // An access that a type or another subscript already divides into such rows
  // is not flat.
  Polynomial Stride = Step * *Shortest;
  if (llvm::any_of(Flat.Address.Rows,
                   [&](const Row &Typed) {
                     return Typed.Stride == Stride && Typed.Index != 0;
                   }) ||
      llvm::any_of(Symbols.variables(Flat.Address.Poly), [&](Symbol Which) {
        return Flat.Address.Poly.coefficientOf(Which) == Stride;
      }))
    return std::nullopt;
  bool IsUnrelated = !SpansOneRow && !shareSymbol(TripCount, *Shortest) &&
                     !TripCount.constant() && Flat.Address.Rows.empty();
  return IsUnrelated || TripCount.exactQuotient(*Shortest) ? Shortest
                                                           : std::nullopt;
}

std::optional<Polynomial> Splitter::rowLength() const {
  if (Original.TripCount)
    for (const ModelStatement *Stmt : Inside)
      for (const Access &Made : Stmt->Contents.Accesses)
        if (std::optional<Polynomial> Length =
                Made.Address.Poly.coefficientOf(Original.Dimension) != 0
                    ? rowLength(Made)
                    : std::nullopt)
          return Length;
  return std::nullopt;
}

/// Whether the symbol \p Which is defined or bounded in terms of the loop's
/// dimension.
bool Splitter::depends(Symbol Which) const {
  const SymbolTable::Entry &Known = Symbols[Which];
  std::vector<std::string> Parts = Known.Name.empty()
                                       ? symbolsIn(Known.Function)
                                   : Known.Range ? symbolsIn(*Known.Range)
                                                 : std::vector<std::string>();
  return llvm::any_of(Parts, [&](const std::string &Name) {
    Symbol Part = Symbols.named(Name);
    return Part != Which && (Part == Original.Dimension || depends(Part));
  });
}

/// Whether only the loop's own bounds constrain its dimension in \p Set.
bool Splitter::isSeparable(const isl::set &Set) const {
  Polynomial Counter = Polynomial::symbol(Original.Dimension);
  return eliminate(Set, Symbols[Original.Dimension].Name)
             .intersect(Symbols.atLeast(Counter, 0))
             .intersect(Symbols.below(Counter, *Original.TripCount))
             .is_equal(Set) &&
         llvm::none_of(symbolsIn(Set), [&](const std::string &Name) {
           return depends(Symbols.named(Name));
         });
}

bool Splitter::isSeparable() const {
  auto Depends = [&](Symbol Which) { return depends(Which); };
  return llvm::all_of(Inside, [&](const ModelStatement *Stmt) {
    return Stmt->Loops.size() < limit::LoopDepth && isSeparable(Stmt->Domain) &&
           llvm::none_of(llvm::make_first_range(Stmt->Contents.Operands),
                         Depends) &&
           llvm::all_of(
               Stmt->Contents.Accesses,
               [&](const Access &Made) {
                 const std::optional<isl::set> &InBounds =
                     Made.Address.InBounds;
                 return !Made.Position && isSeparable(Made.Where) &&
                        (!InBounds ||
                         isSeparable(InBounds->intersect(Made.Where))) &&
                        llvm::none_of(Symbols.variables(Made.Address.Poly),
                                      Depends);
               });
  });
}

void Splitter::split(const Polynomial &Length, const AstBuilder &Build,
                     clang::DeclContext *Owner) {
  ModelLoop Outer = Original;
  ModelLoop Inner = Original;
  Outer.Dimension = Symbols.dimension();
  Inner.Dimension = Symbols.dimension();
  Outer.TripCount = Original.TripCount->exactQuotient(Length);
  Inner.TripCount = Length;
  Polynomial Line = Polynomial::symbol(Outer.Dimension);
  Polynomial Column = Polynomial::symbol(Inner.Dimension);
  isl::set Range = Symbols.atLeast(Line, 0)
                       .intersect(Symbols.atLeast(Column, 0))
                       .intersect(Symbols.below(Column, Length));
  if (Outer.TripCount) {
    Range = Range.intersect(Symbols.below(Line, *Outer.TripCount));
  } else {
    // The last row may be short.
    Expr Total = Symbols.formula(*Original.TripCount);
    Expr Size = max(Symbols.formula(Length), 1);
    Polynomial Whole = Symbols.computed(floorDiv(Total, Size));
    Range = Range.intersect(
        Symbols.below(Line, Whole)
            .unite(Symbols.atLeast(Whole, Line)
                       .intersect(Symbols.below(
                           Column, Symbols.computed(Total % Size)))));
  }
  Polynomial Counter = Length * Line + Column;
  const std::string Name = Symbols[Original.Dimension].Name;
  auto Rebound = [&](const isl::set &Set) {
    return eliminate(Set, Name)
        .gist(Symbols.atLeast(*Original.TripCount, 1))
        .intersect(Range);
  };
  auto Substitute = [&](Polynomial &Poly) {
    Poly = Poly + Poly.coefficientOf(Original.Dimension) *
                      (Counter - Polynomial::symbol(Original.Dimension));
  };
  Model.Loops[Index] = Outer;
  Model.Loops.push_back(Inner);

  std::set<Base *> Deeper;
  for (ModelStatement *Stmt : Inside) {
    Symbols.exclude(Stmt->Domain.intersect(Symbols.below(Length, 1)),
                    "the length of a row is not positive");
    Stmt->Domain = Rebound(Stmt->Domain);
    auto Position = llvm::find(Stmt->Loops, Index);
    auto Level = static_cast<unsigned>(Position - Stmt->Loops.begin());
    Stmt->Loops.insert(Position + 1, Model.Loops.size() - 1);
    Code &Contents = Stmt->Contents;
    for (Access &Made : Contents.Accesses) {
      Made.Where = Rebound(Made.Where);
      if (std::optional<isl::set> &InBounds = Made.Address.InBounds)
        InBounds = eliminate(*InBounds, Name);
      Substitute(Made.Address.Poly);
      for (Row &Typed : Made.Address.Rows)
        Substitute(Typed.Index);
      if (Made.Reduction && Made.Reduction->Depth > Level)
        ++Made.Reduction->Depth;
      if (Made.object().FreshDepth > Level)
        Deeper.insert(&Made.object());
    }
    if (auto Operand = Contents.Operands.extract(Original.Dimension)) {
      Contents.Variables.push_back(Operand.mapped());
      Contents.Body = Build.block(
          {Build.assign(Build.reference(Operand.mapped()),
                        polynomialCode(Build, Owner, Contents, Counter)),
           Contents.Body});
    }
  }
  for (Base *Object : Deeper)
    ++Object->FreshDepth;
}

void unflattenLoops(RegionModel &Model, const AstBuilder &Build,
                    clang::DeclContext *Owner) {
  for (unsigned Index = 0; Index < Model.Loops.size();) {
    Splitter Loop(Model, Index);
    std::optional<Polynomial> Length = Loop.rowLength();
    if (Length && Loop.isSeparable())
      Loop.split(*Length, Build, Owner);
    else
      ++Index;
  }
}

} // namespace accel::extract
