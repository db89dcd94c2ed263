// The arithmetic and bitwise operators on symbolic values.

#include "extract/symbolic/Arithmetic.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace accel::extract {

using clang::BinaryOperatorKind;
using clang::QualType;

/// A product of two values that vary, bounded by the products of their bounds.
Value Arithmetic::enclosed(const Polynomial &Left, const Polynomial &Right,
                           QualType Type) {
  if (InLoopCondition || Symbols.isData(Left) || Symbols.isData(Right) ||
      !Left.fitsIn(HashBits) || !Right.fitsIn(HashBits))
    return unknown(Type);
  auto A = Symbols.bounds(Left, Where);
  auto B = Symbols.bounds(Right, Where);
  if (!A || !B)
    return unknown(Type);
  Expr Low = A->first * B->first;
  Expr High = Low;
  for (const Expr &Corner :
       {A->first * B->second, A->second * B->first, A->second * B->second}) {
    Low = min(Low, Corner);
    High = max(High, Corner);
  }
  Value Result = between(Symbols.computed(Low), Symbols.computed(High));
  Result.Wraps = wraps(Type);
  return Result;
}

std::optional<Value> Arithmetic::multiply(const Value &Left, const Value &Right,
                                          QualType Type) {
  constexpr size_t MaxDegree = 16;
  if (!Left.Poly.fitsIn(28) || !Right.Poly.fitsIn(28) ||
      Left.Poly.degree() + Right.Poly.degree() > MaxDegree ||
      Left.Poly.terms().size() * Right.Poly.terms().size() > 64)
    return std::nullopt;
  if (Symbols.varies(Left.Poly) && Symbols.varies(Right.Poly))
    return enclosed(Left.Poly, Right.Poly, Type);
  return Value{.Poly = Left.Poly * Right.Poly, .Wraps = wraps(Type)};
}

/// \p Left is unwrapped, and \p Divisor is not 0.
std::optional<Value> Arithmetic::divide(const Value &Left, int64_t Divisor,
                                        bool RoundDown, QualType Type) {
  if (std::optional<Polynomial> Whole = Left.Poly.exactQuotient(Divisor))
    return Value{.Poly = *Whole};
  if (!Symbols.isAffine(Left.Poly))
    return std::nullopt;
  int64_t Size = std::abs(Divisor);
  unsigned Bits = Context.getIntWidth(Type);
  if (Symbols.isData(Left.Poly) && Divisor > 0 && !isSigned(Type) &&
      !isProven(Size * Polynomial(255) - Left.Poly) &&
      llvm::maxUIntN(Bits) / Size <= llvm::maxUIntN(NarrowBits))
    return between(0, static_cast<int64_t>(llvm::maxUIntN(Bits) / Size));
  isl::pw_aff Dividend = Symbols.function(Left.Poly);
  isl::pw_aff Result = RoundDown || isProven(Left.Poly)
                           ? Dividend.scale_down(Size).floor()
                           : Dividend.tdiv_q(Symbols.function(Size));
  return fromFunction(Divisor < 0 ? Result.neg() : Result, Type);
}

/// A data symbol, with bounds, for a varying value divided by a parameter.
std::optional<Value> Arithmetic::quotient(const Polynomial &Dividend,
                                          const Polynomial &Divisor) {
  if (InLoopCondition || Symbols.varies(Divisor) || !Symbols.varies(Dividend) ||
      (Symbols.isData(Dividend) && !isProven(Dividend)))
    return std::nullopt;
  auto Range = Symbols.bounds(Dividend, Where);
  if (!Range)
    return std::nullopt;
  Value Result =
      between(0, Symbols.computed(floorDiv(Range->second,
                                           max(Symbols.formula(Divisor), 1))));
  Quotients.push_back({Dividend, Divisor, Symbols.variables(Result.Poly)[0]});
  assumeNonNegative(Result, Dividend, "has a negative dividend");
  assumeNonNegative(Result, Divisor - 1, "has a divisor below 1");
  return Result;
}

/// \p Sum with each `k / w * w + k % w` replaced by `k`.
Polynomial Arithmetic::recombined(Polynomial Sum) const {
  for (const Division &Rest : llvm::reverse(Remainders)) {
    Polynomial Scale = Sum.coefficientOf(Rest.Result);
    for (const Division &Whole : Quotients)
      if (Scale != 0 && Whole.Dividend == Rest.Dividend &&
          Whole.Divisor == Rest.Divisor &&
          Sum.coefficientOf(Whole.Result) == Scale * Rest.Divisor)
        Sum = Sum + Scale * (Rest.Dividend - Polynomial::symbol(Rest.Result) -
                             Rest.Divisor * Polynomial::symbol(Whole.Result));
  }
  return Sum;
}

/// A data symbol, with bounds, for `Left | Right` or `Left ^ Right`, as in a
/// butterfly.
std::optional<Value> Arithmetic::merge(BinaryOperatorKind Opcode,
                                       const Value &Left, const Value &Right,
                                       QualType Type) {
  if (Symbols.varies(Left.Poly) == Symbols.varies(Right.Poly))
    return std::nullopt;
  if (Symbols.varies(Right.Poly))
    return merge(Opcode, Right, Left, Type);
  if (Left.Wraps || !Symbols.isAffine(Left.Poly) ||
      !Right.Poly.fitsIn(NarrowBits) || !isProven(Left.Poly))
    return std::nullopt;
  Value Bits = unwrapped(Right, Type);
  if (Symbols.varies(Bits.Poly))
    return std::nullopt;
  Value Result =
      between(Opcode == clang::BO_Or ? Left.Poly : 0, Left.Poly + Bits.Poly);
  Result.Pending = Bits.Pending;
  assumeNonNegative(Result, Bits.Poly, "has a negative mask");
  return Result;
}

/// `Index % Period` as a piecewise affine function, if Index stays within a few
/// periods. That need not be provable for very small periods; it is tested.
std::optional<Value> Arithmetic::periodic(const Polynomial &Index,
                                          const Polynomial &Period) {
  constexpr int64_t Periods = 3;
  constexpr int64_t SmallPeriod = 16;
  if (InLoopCondition || !Symbols.isAffine(Index))
    return std::nullopt;
  Polynomial Margins[] = {Index + Period - 1, Periods * Period - 1 - Index};
  isl::set Usual = Where.intersect(Symbols.atLeast(Period, SmallPeriod));
  Value Result;
  for (const Polynomial &Margin : Margins) {
    if (!Symbols.never(Usual.intersect(Symbols.below(Margin, 0))))
      return std::nullopt;
    assumeNonNegative(Result, Margin, "wraps more than twice");
  }
  if (Symbols.never(Usual))
    return std::nullopt;
  isl::pw_aff Pieces =
      Symbols.function(Index).intersect_domain(Symbols.below(Index, Period));
  for (int64_t Lap = 1; Lap < Periods; ++Lap) {
    Polynomial Shifted = Index - Lap * Period;
    Pieces = Pieces.union_add(Symbols.function(Shifted).intersect_domain(
        Symbols.atLeast(Shifted, 0).intersect(Symbols.below(Shifted, Period))));
  }
  isl::set Valid = Where.intersect(Symbols.atLeast(Period, 1));
  Result.Poly = fromFunction(Pieces.intersect_domain(Valid).gist(Valid),
                             Context.LongLongTy)
                    .Poly;
  return Result;
}

/// Both operands are unwrapped.
std::optional<Value> Arithmetic::remainder(const Value &Left,
                                           const Value &Right, QualType Type) {
  const Polynomial &Index = Left.Poly;
  if (std::optional<int64_t> Constant = Right.Poly.constant()) {
    if (*Constant == 0)
      return std::nullopt;
    int64_t Size = std::abs(*Constant);
    bool NonNegative = !isSigned(Type) || isProven(Index);
    if (!Symbols.isAffine(Index) || Symbols.isData(Index)) {
      if (!Symbols.varies(Index))
        return std::nullopt;
      return between(NonNegative ? 0 : 1 - Size, Size - 1);
    }
    isl::pw_aff Dividend = Symbols.function(Index);
    return fromFunction(NonNegative ? Dividend.mod(Size)
                                    : Dividend.tdiv_r(Symbols.function(Size)),
                        Type);
  }
  if (Symbols.varies(Right.Poly) || !Symbols.varies(Index))
    return std::nullopt;

  std::optional<Value> Result = periodic(Index, Right.Poly);
  if (!Result) {
    bool NonNegative = !isSigned(Type) || isProven(Index);
    bool Assume = !NonNegative && !Symbols.isData(Index);
    Result = between(NonNegative || Assume ? Polynomial(0) : 1 - Right.Poly,
                     Right.Poly - 1);
    Remainders.push_back(
        {Index, Right.Poly, Symbols.variables(Result->Poly)[0]});
    if (Assume)
      Result->Pending.push_back(
          noWrapCondition(Index, "has a negative dividend"));
  }
  assumeNonNegative(*Result, Right.Poly - 1, "has a divisor below 1");
  return Result;
}

/// `Left & Right`, where Right is the mask.
std::optional<Value> Arithmetic::mask(const Value &Left, const Value &Right,
                                      QualType Type) {
  if (Symbols.varies(Right.Poly))
    return std::nullopt;
  std::optional<int64_t> Bits = Right.Poly.constant();
  if (Bits && Right.Wraps)
    Bits = llvm::SignExtend64(*Bits, Context.getIntWidth(Type));
  bool IsAffine = Symbols.isAffine(Left.Poly) && !Symbols.isData(Left.Poly) &&
                  Left.Poly.fitsIn(HashBits);
  if (Bits && IsAffine) {
    isl::pw_aff Function = Symbols.function(Left.Poly);
    if (*Bits >= 0 && llvm::isPowerOf2_64(*Bits + 1))
      return fromFunction(Function.mod(*Bits + 1), Type);
    if (*Bits < 0 && llvm::isPowerOf2_64(-*Bits)) {
      Value Result =
          fromFunction(Function.scale_down(-*Bits).floor().scale(-*Bits), Type);
      Result.Wraps = Left.Wraps;
      return Result;
    }
  }
  if (!Symbols.varies(Left.Poly) || (Bits && *Bits < 0))
    return std::nullopt;
  Value Limit = unwrapped(Right, Type);
  if (Symbols.varies(Limit.Poly))
    return std::nullopt;
  Value Result = between(0, Limit.Poly);
  Result.Pending = Limit.Pending;
  assumeNonNegative(Result, Limit.Poly, "has a negative mask");
  return Result;
}

/// Whether \p Dividend looks like a hash rather than an index: it has a
/// parameter that occurs in neither the loop bounds nor \p Divisor.
bool Arithmetic::isSeeded(const Polynomial &Dividend,
                          const Polynomial &Divisor) const {
  std::vector<std::string> Bounds = symbolsIn(Where);
  for (const auto &[Product, Coefficient] : Dividend.terms())
    for (Symbol Factor : Product)
      if (Symbols[Factor].Host && Divisor.coefficientOf(Factor) == 0 &&
          !llvm::is_contained(Bounds, Symbols[Factor].Name))
        return true;
  return false;
}

/// May unwrap the operands.
std::optional<Value> Arithmetic::tryBinary(BinaryOperatorKind Opcode,
                                           Value &Left, Value &Right,
                                           QualType Type) {
  if (!Left.Poly.fitsIn(58) || !Right.Poly.fitsIn(58))
    return std::nullopt;
  std::optional<int64_t> Count = Right.Poly.constant();
  // What a shift multiplies or divides by.
  auto Power = [&]() -> std::optional<Value> {
    if (Count && *Count >= 0 && *Count < 58)
      return Value{int64_t{1} << *Count};
    if (Count || Symbols.varies(Right.Poly) || !Symbols.varies(Left.Poly))
      return std::nullopt;
    return binary(clang::BO_Shl, {.Poly = 1}, Right, Context.LongLongTy);
  };
  switch (Opcode) {
  case clang::BO_Add:
    return Value{.Poly = recombined(Left.Poly + Right.Poly),
                 .Wraps = wraps(Type) || Left.Wraps || Right.Wraps};
  case clang::BO_Sub:
    return Value{.Poly = Left.Poly - Right.Poly,
                 .Wraps = wraps(Type) || Left.Wraps || Right.Wraps};
  case clang::BO_Mul:
  case clang::BO_Shl: {
    std::optional<Value> Factor = Opcode == clang::BO_Mul ? Right : Power();
    std::optional<Value> Product =
        Factor ? multiply(Left, *Factor, Type) : std::nullopt;
    // Clang defines a left shift that overflows.
    if (Product)
      Product->Wraps |= Left.Wraps || Right.Wraps || Opcode == clang::BO_Shl;
    return Product;
  }
  case clang::BO_Shr: {
    std::optional<Value> Divisor = Power();
    if (!Divisor)
      return std::nullopt;
    Left = unwrapped(Left, Type);
    return Count ? divide(Left, Divisor->Poly.constantTerm(),
                          /*RoundDown=*/true, Type)
                 : quotient(Left.Poly, Divisor->Poly);
  }
  case clang::BO_Div:
  case clang::BO_Rem:
    if (!Count && !Symbols.varies(Left.Poly))
      return std::nullopt;
    Left = unwrapped(Left, Type);
    Right = unwrapped(Right, Type);
    if (Opcode == clang::BO_Rem) {
      // An unsigned remainder is bounded whatever the dividend is, so do not
      // assume that a hash never wraps.
      if (!isSigned(Type) && Symbols.varies(Left.Poly) &&
          llvm::any_of(Left.Pending, [&](const NoWrapCondition &Unproven) {
            return isSeeded(Unproven.Margin, Right.Poly);
          }))
        Left = unknown(Type);
      return remainder(Left, Right, Type);
    }
    if (Count = Right.Poly.constant(); Count && *Count != 0)
      return divide(Left, *Count, !isSigned(Type), Type);
    return Count ? std::nullopt : quotient(Left.Poly, Right.Poly);
  case clang::BO_And:
    if (Symbols.varies(Right.Poly) || Left.Poly.constant())
      std::swap(Left, Right);
    // A masked value is bounded whether or not its operand has wrapped.
    if (Symbols.isData(Left.Poly) || !Symbols.isAffine(Left.Poly))
      Left.Pending.clear();
    return mask(Left, Right, Type);
  case clang::BO_Or:
  case clang::BO_Xor:
    return merge(Opcode, Left, Right, Type);
  default:
    return std::nullopt;
  }
}

Value Arithmetic::binary(BinaryOperatorKind Opcode, const Value &Left,
                         const Value &Right, QualType Type) {
  Value A = Left;
  Value B = Right;
  std::optional<Value> Result = tryBinary(Opcode, A, B, Type);
  if (!Result) {
    if (Symbols.varies(Left.Poly) || Symbols.varies(Right.Poly))
      return unknown(Type);
    A = Left;
    B = Right;
    Expr First = Symbols.formula(A.Poly);
    Expr Second = Symbols.formula(B.Poly);
    std::string Sign = clang::BinaryOperator::getOpcodeStr(Opcode).str();
    Result = parameter("(" + First.str() + ")" + Sign + "(" + Second.str() +
                           ")" + Type.getCanonicalType().getAsString(),
                       {.From = HostValue::Source::Operation,
                        .Spelling = Symbols.spelling(First) + " " + Sign + " " +
                                    Symbols.spelling(Second),
                        .Type = Type,
                        .Opcode = Opcode,
                        .Left = First,
                        .Right = Second});
  }
  addConditions(Result->Pending, A.Pending);
  addConditions(Result->Pending, B.Pending);
  return *Result;
}

} // namespace accel::extract
