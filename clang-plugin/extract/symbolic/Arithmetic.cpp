// The ranges of symbolic values, and how they wrap and convert.

#include "extract/symbolic/Arithmetic.h"

#include "extract/ast/AstQueries.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace accel::extract {

using clang::QualType;

bool Arithmetic::wraps(QualType Type) const {
  return !isSigned(Type) || Context.getLangOpts().isSignedOverflowDefined();
}

/// For a 64-bit type, the part in which no sum of a few values overflows.
std::pair<Polynomial, Polynomial> Arithmetic::rangeOf(QualType Type) const {
  unsigned Bits = std::min(Context.getIntWidth(Type), 62U);
  if (isSigned(Type))
    return {llvm::minIntN(Bits), llvm::maxIntN(Bits)};
  return {0, static_cast<int64_t>(llvm::maxUIntN(Bits))};
}

bool Arithmetic::stepMayWrap(QualType Type) const {
  return wraps(Type) ||
         Context.getIntWidth(Type) < Context.getIntWidth(Context.IntTy);
}

std::vector<Polynomial> Arithmetic::stepMargins(const Polynomial &Next,
                                                QualType Type) const {
  auto [Low, High] = rangeOf(Type);
  if (Context.getIntWidth(Type) < 64)
    return {Next - Low, High - Next};
  return isSigned(Type) ? std::vector<Polynomial>() : std::vector{Next};
}

bool Arithmetic::isProven(const Polynomial &Margin) {
  if (std::optional<int64_t> Constant = Margin.constant())
    return *Constant >= 0;
  return Names.isAffine(Margin) &&
         Names.never(Where.intersect(Names.below(Margin, 0)));
}

Need Arithmetic::need(const Polynomial &Margin,
                      const std::string &Failure) const {
  return {Margin, Where,
          (Subject ? quoted(Subject, Context) : "a counter") + " " + Failure};
}

void Arithmetic::assumeNonNegative(Value &Result, const Polynomial &Margin,
                                   const std::string &Failure) {
  if (!isProven(Margin))
    Result.Pending.push_back(need(Margin, Failure));
}

/// Whether \p Product may take up all of 64 bits.
static bool isWide(Symbols &Names, const Monomial &Product) {
  return Product.size() > 1 || llvm::any_of(Product, [&](Symbol Each) {
           return Names[Each].Host && !Names[Each].Limits;
         });
}

/// Whether \p Poly, which is not data, could leave 64 bits when each of its
/// parameters is within them.
bool Arithmetic::mayOverflow(const Polynomial &Poly) const {
  // The mapper has loop bounds tested against this on entry.
  constexpr int64_t LargestCounter = int64_t{1} << 56;
  constexpr int64_t Largest = std::numeric_limits<int64_t>::max();
  if (!Poly.fitsIn(60))
    return true;
  int64_t Wide = 0;
  Polynomial Rest;
  bool IsSmall = true;
  for (const auto &[Product, Coefficient] : Poly.terms())
    if (isWide(Names, Product)) {
      Wide += Product.size() > 1 || std::abs(Coefficient) > 1 ? 2 : 1;
    } else if (!Product.empty()) {
      Rest = Rest + Polynomial(Product, Coefficient);
      IsSmall &= std::abs(Coefficient) < 16 && !Names[Product[0]].Name.empty();
    }
  if (Wide > 1 || IsSmall)
    return Wide > 1;

  auto Within = [&](const Polynomial &Number, int64_t Limit) {
    isl::pw_aff Function = Names.function(Number);
    return Function.le_set(Names.function(Limit))
        .intersect(Function.ge_set(Names.function(-Limit)));
  };
  isl::pw_aff Function = Names.function(Rest);
  isl::set Possible = Where.intersect(Function.domain());
  for (const std::string &Name : symbolsIn(Function)) {
    Symbol Which = Names.named(Name);
    Possible = Possible.intersect(
        Within(Polynomial::symbol(Which),
               Names[Which].Varies ? LargestCounter : Largest));
  }
  return !Names.never(Possible.subtract(Within(Rest, Largest)));
}

Value Arithmetic::constant(const llvm::APSInt &Number) const {
  auto Bits = static_cast<int64_t>(Number.extOrTrunc(64).getZExtValue());
  return {.Poly = Bits, .Wraps = Bits < 0 && Number.isUnsigned()};
}

Value Arithmetic::between(const Polynomial &Low, const Polynomial &High) {
  // A range may only mention earlier symbols.
  isl::pw_aff First = Names.function(Low);
  isl::pw_aff Last = Names.function(High);
  Symbol New = Names.data();
  const isl::pw_aff &Self = Names[New].Function;
  isl::set Range = Self.ge_set(First).intersect(Self.le_set(Last));
  // Where the value is never computed, its range must not empty other sets.
  isl::set Unused = Names.all().subtract(eliminate(Range, Names[New].Name));
  if (!Names.never(Unused))
    Range = Range.unite(Unused.intersect(Self.eq_set(Names.function(0))))
                .coalesce();
  Names[New].Range = Range;
  return {.Poly = Polynomial::symbol(New)};
}

Value Arithmetic::unknown(QualType Type) {
  auto [Low, High] = rangeOf(Type);
  unsigned Bits = Context.getIntWidth(Type);
  if (Bits <= NarrowBits)
    return between(Low, High);
  Symbol New = Names.data();
  Polynomial Self = Polynomial::symbol(New);
  if (!isSigned(Type))
    Names[New].Range = Names.atLeast(Self, 0);
  if (Bits < 64)
    Names[New].Limits =
        Names.atLeast(Self, Low).intersect(Names.atLeast(High, Self));
  return {.Poly = Self};
}

Value Arithmetic::parameter(const std::string &Key, const HostValue &Host) {
  Symbol Found = Names.parameter(Key, Host);
  Polynomial Self = Polynomial::symbol(Found);
  if (!isInteger(Host.Type))
    return {.Poly = Self};
  if (Context.getIntWidth(Host.Type) == 64)
    return {.Poly = Self, .Wraps = !isSigned(Host.Type)};
  if (!Names[Found].Limits) {
    auto [Low, High] = rangeOf(Host.Type);
    Names[Found].Limits =
        Names.atLeast(Self, Low).intersect(Names.atLeast(High, Self));
  }
  return {.Poly = Self};
}

Value Arithmetic::fromFunction(const isl::pw_aff &Function, QualType Type) {
  isl::pw_aff Simple = Function.intersect_domain(Where).gist(Where).coalesce();
  if (pieceCount(Simple) > MaxPieces)
    return unknown(Type);
  return {.Poly = Names.piecewise(Simple)};
}

Value Arithmetic::unwrapped(Value Operand, QualType Type) {
  if (!std::exchange(Operand.Wraps, false))
    return Operand;
  const Polynomial &Poly = Operand.Poly;
  unsigned Bits = Context.getIntWidth(Type);
  if (std::optional<int64_t> Constant = Poly.constant()) {
    Value Reduced = constant(Context.MakeIntValue(*Constant, Type));
    if (Reduced.Wraps)
      return unknown(Type);
    Operand.Poly = Reduced.Poly;
    return Operand;
  }
  if (!Poly.fitsIn(60))
    return unknown(Type);

  bool IsData = Names.isData(Poly);
  bool IsBounded = Bits < 64 || IsData || mayOverflow(Poly);
  auto [Low, High] = rangeOf(Type);
  std::vector<Polynomial> Margins;
  if (IsBounded || !isSigned(Type))
    Margins.push_back(Poly - Low);
  if (IsBounded)
    Margins.push_back(High - Poly);
  llvm::erase_if(Margins, [&](const Polynomial &M) { return isProven(M); });
  if (Margins.empty())
    return Operand;
  if (IsData)
    return unknown(Type);

  if (!InLoopCondition) {
    if (Bits <= NarrowBits && Names.varies(Poly) && Names.isAffine(Poly)) {
      isl::pw_aff Wrapped =
          Names.function(Poly - Low).mod(1L << Bits).add(Names.function(Low));
      Operand.Poly = fromFunction(Wrapped, Type).Poly;
      return Operand;
    }
    // In 64 bits, a counter times the size of a large block is no hash yet.
    for (const auto &[Product, Coefficient] : Poly.terms())
      if (unsigned Room = Bits == 64 && !isWide(Names, Product) ? 32 : HashBits;
          !Product.empty() && std::abs(Coefficient) >> Room != 0)
        return unknown(Type);
    for (const Polynomial &Margin : Margins)
      if (Names.isAffine(Margin) &&
          Names.isInevitable(Names.below(Margin, 0), Where))
        return unknown(Type);
  }
  for (const Polynomial &Margin : Margins)
    Operand.Pending.push_back(need(Margin, "wraps around"));
  return Operand;
}

Value Arithmetic::convert(Value Operand, QualType From, QualType To) {
  if (To->isBooleanType() && !From->isBooleanType())
    return select(isTrue(Operand, From), {.Poly = 1}, {}, To);
  unsigned Old = Context.getIntWidth(From);
  unsigned New = Context.getIntWidth(To);
  if (New > Old) {
    Operand = unwrapped(Operand, From);
    Operand.Wraps = isSigned(From) && !isSigned(To);
  } else {
    Operand.Wraps |= New < Old || isSigned(From) != isSigned(To);
  }
  return Operand;
}

} // namespace accel::extract
