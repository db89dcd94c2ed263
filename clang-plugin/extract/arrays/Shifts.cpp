// Finds the strides that only the distance between two accesses shows.
//
//   for (x < w) a[r*w + x] = a[s*w + x];   =>   a[r][x] = a[s][x]
//
//   for (t) for (h) for (i < size)
//     p[t*2*w + h*size + i] += p[t*2*w + w + h*size + i];
//                                          =>   p[t][0][h][i] += p[t][1][h][i]
//
// Left in a subscript, the first distance hides that the loop is parallel, and
// the second would fail the entry test that rows do not overlap. As in all of
// delinearization, that test makes any choice of strides safe.

#include "extract/arrays/Shifts.h"

#include <numeric>

namespace accel::extract {

namespace {
/// One subscript of one access.
struct Subscript {
  /// The invariant terms, other than the constant.
  Polynomial Shift;
  /// How many values the remaining terms take, if that is a polynomial.
  std::optional<Polynomial> Count;
  bool Varies = false;
};

class ShiftFinder {
public:
  ShiftFinder(SymbolTable &Symbols, llvm::ArrayRef<Offset> Offsets,
              std::vector<Polynomial> &Strides)
      : Symbols(Symbols), Offsets(Offsets), Strides(Strides) {}

  /// Adds one stride, and returns whether there was any to add.
  bool addStride();

private:
  bool split();
  void measure(size_t Level);
  bool isFull(size_t Level, size_t Access);
  bool tryRow(size_t Level, const Polynomial &Distance);
  bool tryBlock(size_t Level, size_t First, size_t Second,
                const Polynomial &Distance);
  bool insert(size_t Level, const Polynomial &Stride);

  SymbolTable &Symbols;
  llvm::ArrayRef<Offset> Offsets;
  std::vector<Polynomial> &Strides;
  /// The subscripts, and their parts, by level and then by access.
  std::vector<std::vector<Polynomial>> Whole;
  std::vector<std::vector<Subscript>> Parts;
  std::set<size_t> Measured;
};
} // namespace

/// \p Poly without its common factor, and with a positive leading term.
static Polynomial primitive(const Polynomial &Poly) {
  return Poly.quotient(Poly.leadingTerm().second < 0 ? -Poly.content()
                                                     : Poly.content());
}

bool ShiftFinder::split() {
  Whole.assign(Strides.size(), {});
  Parts.assign(Strides.size(), {});
  for (const Offset &Flat : Offsets) {
    auto Subscripts = subscriptsOf(Symbols, Flat, Strides);
    if (!Subscripts)
      return false;
    for (auto [Level, Index] : llvm::enumerate(*Subscripts)) {
      Subscript Own{.Varies = Symbols.varies(Index)};
      for (const auto &[Product, Coefficient] : Index.terms())
        if (!Product.empty() && !Symbols.varies({Product, 1}))
          Own.Shift = Own.Shift + Polynomial(Product, Coefficient);
      Whole[Level].push_back(Index);
      Parts[Level].push_back(Own);
    }
  }
  return true;
}

/// Computes the counts of one level. It is lazy, since few arrays need them.
void ShiftFinder::measure(size_t Level) {
  if (!Measured.insert(Level).second)
    return;
  for (auto [Flat, Index, Own] :
       llvm::zip(Offsets, Whole[Level], Parts[Level])) {
    isl::set Values = Symbols.forSomeInstance(
        image(Flat.Where, {Symbols.function(Index - Own.Shift)}));
    if (Values.is_empty() || !isBounded(Values))
      continue;
    isl::pw_aff Span = greatest(Values).sub(least(Values));
    Polynomial Count =
        Symbols.piecewise(Span.gist(Span.domain()).coalesce()) + 1;
    if (llvm::all_of(Count.terms(), [&](const auto &Term) {
          return Term.first.empty() || Symbols[Term.first[0]].Host;
        }))
      Own.Count = Symbols.expanded(Count);
  }
}

/// Whether an access runs from end to end of its row at \p Level.
bool ShiftFinder::isFull(size_t Level, size_t Access) {
  if (Level == 0)
    return false;
  measure(Level);
  const std::optional<Polynomial> &Count = Parts[Level][Access].Count;
  return Count && *Count * Strides[Level] == Strides[Level - 1];
}

bool ShiftFinder::insert(size_t Level, const Polynomial &Stride) {
  if (llvm::is_contained(Strides, Stride))
    return false;
  std::vector<Polynomial> Extended = Strides;
  Extended.insert(Extended.begin() + Level, Stride);
  if (!llvm::all_of(Offsets, [&](const Offset &Flat) {
        return subscriptsOf(Symbols, Flat, Extended).has_value();
      }))
    return false;
  Strides = std::move(Extended);
  return true;
}

/// For a \p Distance such as `(r - s) * w`, adds the factor `w` as a stride if
/// each access stays within a row of that length.
bool ShiftFinder::tryRow(size_t Level, const Polynomial &Distance) {
  if (Distance.degree() < 2 ||
      llvm::none_of(Parts[Level], std::mem_fn(&Subscript::Varies)))
    return false;
  measure(Level);
  std::set<Symbol> Factors;
  for (const auto &[Product, Coefficient] : Distance.terms())
    Factors.insert(Product.begin(), Product.end());
  for (Symbol Factor : Factors) {
    Polynomial Length = Distance.coefficientOf(Factor);
    if (Length.constant())
      continue;
    Length = primitive(Length);
    std::optional<Polynomial> Rows = Distance.exactQuotient(Length);
    auto Fits = [&](const Subscript &Own) {
      if (!Own.Count)
        return false;
      if (!Own.Count->constant() &&
          llvm::all_of((Length - *Own.Count).terms(),
                       [](const auto &Term) { return Term.second > 0; }))
        return true;
      // A leading dimension, as in `(r - s) * lda`, is unrelated to the count.
      // Only its place in the product identifies it.
      return Length.terms().size() == 1 && Rows->terms().size() > 1 &&
             llvm::all_of(Factors, [&](Symbol Other) {
               return Own.Count->coefficientOf(Other) == 0;
             });
    };
    if (Rows &&
        llvm::all_of(
            Parts[Level],
            [&](const Subscript &Own) { return !Own.Varies || Fits(Own); }) &&
        insert(Level, Length * Strides[Level]))
      return true;
  }
  return false;
}

/// Adds \p Distance, between two accesses, as a stride if it cannot be a
/// distance within a row.
bool ShiftFinder::tryBlock(size_t Level, size_t First, size_t Second,
                           const Polynomial &Distance) {
  const Polynomial Bytes = Distance * Strides[Level];
  const Polynomial Unit = primitive(Bytes);
  int64_t Multiple = Bytes.content();
  for (const Subscript &Other : Parts[Level])
    if (Polynomial Apart =
            (Other.Shift - Parts[Level][First].Shift) * Strides[Level];
        Apart != 0 && primitive(Apart) == Unit)
      Multiple = std::gcd(Multiple, Apart.content());
  // It divides an outer stride, and there are other rows in between.
  for (size_t Outer = 0; Outer + 1 < Level; ++Outer)
    if (primitive(Strides[Outer]) == Unit && !Strides[Outer + 1].constant())
      return insert(Outer + 1,
                    Unit * std::gcd(Multiple, Strides[Outer].content()));
  size_t Above = Level;
  while (isFull(Above, First) && isFull(Above, Second))
    --Above;
  return Above < Level && insert(Above, Unit * Multiple);
}

bool ShiftFinder::addStride() {
  if (!split())
    return false;
  constexpr size_t MostShifts = 8;
  for (size_t Level = Strides.size(); Level-- > 0;) {
    // Take one access for each distinct shift, preferably one that varies.
    std::map<Polynomial, size_t> Distinct;
    for (auto [Index, Own] : llvm::enumerate(Parts[Level]))
      if (Own.Varies || !Distinct.contains(Own.Shift))
        Distinct[Own.Shift] = Index;
    if (Distinct.size() > MostShifts)
      continue;
    for (const auto &[Shift, First] : Distinct)
      for (const auto &[Other, Second] : Distinct)
        if (Shift < Other && (tryRow(Level, Other - Shift) ||
                              tryBlock(Level, First, Second, Other - Shift)))
          return true;
  }
  return false;
}

std::vector<Polynomial> withShiftStrides(SymbolTable &Symbols,
                                         llvm::ArrayRef<Offset> Offsets,
                                         std::vector<Polynomial> Strides) {
  auto HasShift = [&](const Offset &Flat) {
    return llvm::any_of(Flat.Bytes.terms(), [&](const auto &Term) {
      return !Term.first.empty() && !Symbols.varies({Term.first, 1});
    });
  };
  constexpr int MostAdded = 3;
  for (int Added = 0; Added < MostAdded && llvm::any_of(Offsets, HasShift) &&
                      ShiftFinder(Symbols, Offsets, Strides).addStride();)
    ++Added;
  return Strides;
}

} // namespace accel::extract
