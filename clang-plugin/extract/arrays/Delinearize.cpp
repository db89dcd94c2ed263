// Delinearization: finds the strides in flat offsets, and splits each offset
// into subscripts.
//
//   a[i*n + j + 1]   =>   a[i][j + 1], with strides {n, 1}
//
// The product `i*n` is not affine, but the subscripts are. Any split that adds
// up to the offset addresses the right bytes. Dependence analysis also needs
// distinct subscripts to be distinct elements, which Layouts.cpp has tested on
// entry. So the heuristics here only decide how often that test passes.

#include "extract/arrays/Delinearize.h"

#include <numeric>

namespace accel::extract {

/// A constant stride of fewer elements than this is taken for a row only if the
/// inner subscript provably stays within it.
constexpr int64_t ShortestLikelyRow = 32;

/// The quotient of \p Bytes by \p Stride. Its constant term is rounded toward
/// zero or, if \p ToNearest, to the nearest.
static Polynomial timesIn(const Polynomial &Bytes, const Polynomial &Stride,
                          bool ToNearest) {
  std::optional<int64_t> Size = Stride.constant();
  if (!Size)
    return Bytes.quotient(Stride);
  int64_t Constant = Bytes.constantTerm();
  int64_t Bias = !ToNearest ? 0 : (Constant < 0 ? -1 : 1) * ((*Size - 1) / 2);
  return (Bytes - Constant).quotient(Stride) + (Constant + Bias) / *Size;
}

/// Constants whose products with \p Strides add up to \p Step.
static std::optional<std::vector<int64_t>>
split(Polynomial Step, llvm::ArrayRef<Polynomial> Strides) {
  std::vector<int64_t> Result;
  for (const Polynomial &Stride : Strides) {
    std::optional<int64_t> Times = timesIn(Step, Stride, false).constant();
    if (!Times)
      return std::nullopt;
    Result.push_back(*Times);
    Step = Step - *Times * Stride;
  }
  return Step == 0 ? std::optional(Result) : std::nullopt;
}

std::optional<isl::set> outsideRow(SymbolTable &Symbols,
                                   const Polynomial &Subscript,
                                   llvm::ArrayRef<Polynomial> Strides,
                                   size_t Position) {
  std::optional<Polynomial> Length =
      Strides[Position - 1].exactQuotient(Strides[Position]);
  if (!Length)
    return std::nullopt;
  return Symbols.below(Subscript, 0).unite(Symbols.atLeast(Subscript, *Length));
}

/// \p Subscript without the terms whose parameters occur in neither the row's
/// \p Length nor the domain.
static Polynomial withoutShift(SymbolTable &Symbols, Polynomial Subscript,
                               const Polynomial &Length,
                               const isl::set &Where) {
  std::vector<std::string> Related = symbolsIn(Where);
  for (const Polynomial Whole = Subscript;
       const auto &[Product, Coefficient] : Whole.terms())
    if (llvm::any_of(Product, [&](Symbol Factor) {
          return Symbols[Factor].Host && Length.coefficientOf(Factor) == 0 &&
                 !llvm::is_contained(Related, Symbols[Factor].Name);
        }))
      Subscript = Subscript - Polynomial(Product, Coefficient);
  return Subscript;
}

std::optional<std::vector<Polynomial>>
subscriptsOf(SymbolTable &Symbols, const Offset &Flat,
             llvm::ArrayRef<Polynomial> Strides) {
  std::vector<Polynomial> Result(Strides.size());
  std::vector<bool> IsTyped(Strides.size());
  Polynomial Rest = Flat.Bytes;
  for (const Row &Typed : Flat.Rows) {
    size_t Position = llvm::find(Strides, Typed.Stride) - Strides.begin();
    if (Position < Strides.size() && Symbols.isAffine(Typed.Index)) {
      Result[Position] = Typed.Index;
      IsTyped[Position] = true;
      Rest = Rest - Typed.Index * Typed.Stride;
    }
  }
  for (Symbol Which : Symbols.variables(Rest)) {
    Polynomial Step = Rest.coefficientOf(Which);
    std::optional<std::vector<int64_t>> Steps = split(Step, Strides);
    if (!Steps)
      return std::nullopt;
    for (auto [Subscript, Own] : llvm::zip(Result, *Steps))
      Subscript = Subscript + Own * Polynomial::symbol(Which);
    Rest = Rest - Step * Polynomial::symbol(Which);
  }
  std::vector<bool> Borrowed(Strides.size());
  for (auto [Position, Stride] : llvm::enumerate(Strides)) {
    Polynomial Times = IsTyped[Position] && Position + 1 < Strides.size()
                           ? 0
                           : timesIn(Rest, Stride, true);
    Result[Position] = Result[Position] + Times;
    Borrowed[Position] = Times != 0;
    Rest = Rest - Times * Stride;
  }
  if (Rest != 0)
    return std::nullopt;

  // Borrow a row where the inner subscript came out negative: `i*n + n-1-j` as
  // [i+1][-1-j], or `i*n - 1` as [i][-1].
  for (size_t Inner = Strides.size(); Inner-- > 1;) {
    std::optional<Polynomial> Length =
        Strides[Inner - 1].exactQuotient(Strides[Inner]);
    if (!Length || IsTyped[Inner - 1])
      continue;
    Polynomial Subscript =
        withoutShift(Symbols, Result[Inner], *Length, Flat.Where);
    if (Symbols.never(Flat.Where.intersect(
            Symbols.atLeast(Subscript, Borrowed[Inner - 1] ? 1 : 0))) &&
        !Symbols.never(Flat.Where.intersect(Symbols.below(Subscript, 0)))) {
      Result[Inner] = Result[Inner] + *Length;
      Result[Inner - 1] = Result[Inner - 1] - 1;
    }
  }
  return Result;
}

/// The coefficient of each varying symbol in \p Flat, made positive. Subscripts
/// of array types are left out.
static std::vector<Polynomial> stepsOf(const SymbolTable &Symbols,
                                       const Offset &Flat) {
  Polynomial Rest = Flat.Bytes;
  for (const Row &Typed : Flat.Rows)
    if (Symbols.isAffine(Typed.Index))
      Rest = Rest - Typed.Index * Typed.Stride;
  std::vector<Polynomial> Steps;
  for (Symbol Which : Symbols.variables(Rest)) {
    Polynomial Step = Rest.coefficientOf(Which);
    Steps.push_back(Step.leadingTerm().second < 0 ? 0 - Step : Step);
  }
  return Steps;
}

static void insert(std::vector<Polynomial> &Strides, const Polynomial &New) {
  auto Smaller = [&](const Polynomial &Old) {
    return Old.degree() != New.degree()
               ? Old.degree() < New.degree()
               : Old.leadingTerm().first == New.leadingTerm().first &&
                     Old.leadingTerm().second < New.leadingTerm().second;
  };
  if (!llvm::is_contained(Strides, New))
    Strides.insert(llvm::find_if(Strides, Smaller), New);
}

/// Whether the constant `Strides[Position]` is the length of a row.
static bool isRow(SymbolTable &Symbols, llvm::ArrayRef<Offset> Offsets,
                  llvm::ArrayRef<Polynomial> Strides, size_t Position) {
  bool IsLong = Strides[Position].constantTerm() >=
                ShortestLikelyRow * Strides[Position + 1].constantTerm();
  bool IsWalked = false;
  for (const Offset &Flat : Offsets) {
    auto Subscripts = subscriptsOf(Symbols, Flat, Strides);
    if (!Subscripts)
      return false;
    const Polynomial &Inner = (*Subscripts)[Position + 1];
    std::optional<isl::set> Outside =
        outsideRow(Symbols, Inner, Strides, Position + 1);
    if (!Outside || (!Symbols.never(Outside->intersect(Flat.Where)) &&
                     (!IsLong || Symbols.isData(Inner) ||
                      !Symbols.varies((*Subscripts)[Position]) ||
                      Symbols.isInevitable(*Outside, Flat.Where))))
      return false;
    IsWalked |= Symbols.varies(Inner);
  }
  return IsWalked;
}

std::vector<Polynomial> findStrides(SymbolTable &Symbols,
                                    llvm::ArrayRef<Offset> Offsets,
                                    int64_t ElementBytes) {
  std::vector<Polynomial> Strides = {ElementBytes};
  // Each symbolic step, as its primitive part and the gcd of its multiples.
  std::vector<std::pair<Polynomial, int64_t>> Products;
  std::set<int64_t, std::greater<>> Constants;
  for (const Offset &Flat : Offsets) {
    for (const Row &Typed : Flat.Rows)
      if (Typed.Stride != 0 && Typed.Stride.content() % ElementBytes == 0)
        insert(Strides, Typed.Stride);
    for (const Polynomial &Step : stepsOf(Symbols, Flat)) {
      if (Step.constant()) {
        Constants.insert(Step.constantTerm());
        continue;
      }
      Polynomial Primitive = Step.quotient(Step.content());
      auto Same = llvm::find_if(Products, [&](const auto &Known) {
        return Known.first == Primitive;
      });
      if (Same == Products.end())
        Products.emplace_back(Primitive, Step.content());
      else
        Same->second = std::gcd(Same->second, Step.content());
    }
  }
  // Try the simplest first, so that a diagonal's step, n + 1, is split as a sum
  // of the strides n and 1.
  std::ranges::sort(Products, {}, [&, All = Products](const auto &Entry) {
    return std::tuple(Entry.first.degree(), Entry.first.terms().size(),
                      llvm::find(All, Entry) - All.begin());
  });
  for (const auto &[Primitive, Multiple] : Products)
    if (!split(Primitive * Multiple, Strides))
      insert(Strides, Primitive * Multiple);

  for (int64_t Constant : Constants) {
    std::vector<Polynomial> Extended = Strides;
    insert(Extended, Constant);
    size_t Position = llvm::find(Extended, Constant) - Extended.begin();
    if (Extended.size() > Strides.size() &&
        isRow(Symbols, Offsets, Extended, Position))
      Strides = std::move(Extended);
  }
  return Strides;
}

} // namespace accel::extract
