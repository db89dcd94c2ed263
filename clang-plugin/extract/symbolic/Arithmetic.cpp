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

/// The values of \p Type. A 64-bit type is cut to 62 bits, so that sums of a
/// few values do not overflow.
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
  return Symbols.isAffine(Margin) &&
         Symbols.never(Where.intersect(Symbols.below(Margin, 0)));
}

NoWrapCondition Arithmetic::noWrapCondition(const Polynomial &Margin,
                                            const std::string &Failure) const {
  return {Margin, Where,
          (Subject ? quoted(Subject, Context) : "a counter") + " " + Failure};
}

void Arithmetic::assumeNonNegative(Value &Result, const Polynomial &Margin,
                                   const std::string &Failure) {
  if (!isProven(Margin))
    Result.Pending.push_back(noWrapCondition(Margin, Failure));
}

/// Whether \p Product may take up all of 64 bits.
static bool isWide(SymbolTable &Symbols, const Monomial &Product) {
  return Product.size() > 1 || llvm::any_of(Product, [&](Symbol Factor) {
           return Symbols[Factor].Host && !Symbols[Factor].Limits;
         });
}

/// Whether \p Poly, which is not data, could overflow 64 bits even though each
/// of its parameters fits.
bool Arithmetic::mayOverflow(const Polynomial &Poly) const {
  // The mapper adds an entry test that loop bounds are within this.
  constexpr int64_t LargestCounter = int64_t{1} << 56;
  constexpr int64_t Largest = std::numeric_limits<int64_t>::max();
  if (!Poly.fitsIn(60))
    return true;
  int64_t Wide = 0;
  Polynomial Rest;
  bool IsSmall = true;
  for (const auto &[Product, Coefficient] : Poly.terms())
    if (isWide(Symbols, Product)) {
      Wide += Product.size() > 1 || std::abs(Coefficient) > 1 ? 2 : 1;
    } else if (!Product.empty()) {
      Rest = Rest + Polynomial(Product, Coefficient);
      IsSmall &=
          std::abs(Coefficient) < 16 && !Symbols[Product[0]].Name.empty();
    }
  if (Wide > 1 || IsSmall)
    return Wide > 1;

  auto Within = [&](const Polynomial &Number, int64_t Limit) {
    isl::pw_aff Function = Symbols.function(Number);
    return Function.le_set(Symbols.function(Limit))
        .intersect(Function.ge_set(Symbols.function(-Limit)));
  };
  isl::pw_aff Function = Symbols.function(Rest);
  isl::set Possible = Where.intersect(Function.domain());
  for (const std::string &Name : symbolsIn(Function)) {
    Symbol Which = Symbols.named(Name);
    Possible = Possible.intersect(
        Within(Polynomial::symbol(Which),
               Symbols[Which].Varies ? LargestCounter : Largest));
  }
  return !Symbols.never(Possible.subtract(Within(Rest, Largest)));
}

Value Arithmetic::constant(const llvm::APSInt &Number) const {
  auto Bits = static_cast<int64_t>(Number.extOrTrunc(64).getZExtValue());
  return {.Poly = Bits, .Wraps = Bits < 0 && Number.isUnsigned()};
}

Value Arithmetic::between(const Polynomial &Low, const Polynomial &High) {
  // A range may only mention earlier symbols.
  isl::pw_aff First = Symbols.function(Low);
  isl::pw_aff Last = Symbols.function(High);
  Symbol New = Symbols.data();
  const isl::pw_aff &Self = Symbols[New].Function;
  isl::set Range = Self.ge_set(First).intersect(Self.le_set(Last));
  // Where the range is empty the value is never computed. Make it 0 there, or
  // it would empty every set that mentions it.
  isl::set Unused = Symbols.all().subtract(eliminate(Range, Symbols[New].Name));
  if (!Symbols.never(Unused))
    Range = Range.unite(Unused.intersect(Self.eq_set(Symbols.function(0))))
                .coalesce();
  Symbols[New].Range = Range;
  return {.Poly = Polynomial::symbol(New)};
}

Value Arithmetic::unknown(QualType Type) {
  auto [Low, High] = rangeOf(Type);
  unsigned Bits = Context.getIntWidth(Type);
  if (Bits <= NarrowBits)
    return between(Low, High);
  Symbol New = Symbols.data();
  Polynomial Self = Polynomial::symbol(New);
  if (!isSigned(Type))
    Symbols[New].Range = Symbols.atLeast(Self, 0);
  if (Bits < 64)
    Symbols[New].Limits =
        Symbols.atLeast(Self, Low).intersect(Symbols.atLeast(High, Self));
  return {.Poly = Self};
}

Value Arithmetic::parameter(const std::string &Key, const HostValue &Host) {
  Symbol Found = Symbols.parameter(Key, Host);
  Polynomial Self = Polynomial::symbol(Found);
  if (!isInteger(Host.Type))
    return {.Poly = Self};
  if (Context.getIntWidth(Host.Type) == 64)
    return {.Poly = Self, .Wraps = !isSigned(Host.Type)};
  if (!Symbols[Found].Limits) {
    auto [Low, High] = rangeOf(Host.Type);
    Symbols[Found].Limits =
        Symbols.atLeast(Self, Low).intersect(Symbols.atLeast(High, Self));
  }
  return {.Poly = Self};
}

Value Arithmetic::fromFunction(const isl::pw_aff &Function, QualType Type) {
  isl::pw_aff Simple = Function.intersect_domain(Where).gist(Where).coalesce();
  if (pieceCount(Simple) > MaxPieces)
    return unknown(Type);
  return {.Poly = Symbols.piecewise(Simple)};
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

  bool IsData = Symbols.isData(Poly);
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
    if (Bits <= NarrowBits && Symbols.varies(Poly) && Symbols.isAffine(Poly)) {
      isl::pw_aff Wrapped = Symbols.function(Poly - Low)
                                .mod(1L << Bits)
                                .add(Symbols.function(Low));
      Operand.Poly = fromFunction(Wrapped, Type).Poly;
      return Operand;
    }
    // A large coefficient suggests a hash. In 64 bits allow more, since a
    // counter may be multiplied by the size of a large block.
    for (const auto &[Product, Coefficient] : Poly.terms())
      if (unsigned Room =
              Bits == 64 && !isWide(Symbols, Product) ? 32 : HashBits;
          !Product.empty() && std::abs(Coefficient) >> Room != 0)
        return unknown(Type);
    for (const Polynomial &Margin : Margins)
      if (Symbols.isAffine(Margin) &&
          Symbols.isInevitable(Symbols.below(Margin, 0), Where))
        return unknown(Type);
  }
  for (const Polynomial &Margin : Margins)
    Operand.Pending.push_back(noWrapCondition(Margin, "wraps around"));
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
