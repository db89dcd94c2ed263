// C's integer arithmetic on symbolic values.

#include "extract/Arithmetic.h"

#include "extract/Syntax.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace accel::extract {

using clang::BinaryOperatorKind;
using clang::QualType;

/// A type up to this wide gives a subscript a useful range.
constexpr unsigned NarrowBits = 16;
/// More pieces than this make a value, or a condition on data, unknown.
constexpr unsigned MaxPieces = 12;
/// A multiplier this large suggests a hash, which is meant to wrap.
constexpr unsigned HashBits = 20;

static bool isSigned(QualType Type) {
  return Type->isSignedIntegerOrEnumerationType();
}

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

/// Whether \p Poly could leave 64 bits when each of its symbols is within them.
bool Arithmetic::mayOverflow(const Polynomial &Poly) const {
  int64_t Wide = 0;
  for (const auto &[Product, Coefficient] : Poly.terms())
    if (Product.size() > 1 || llvm::any_of(Product, [&](Symbol Each) {
          return Names[Each].Host && !Names[Each].Limits;
        }))
      Wide += Product.size() > 1 ? 2 : std::abs(Coefficient);
  return Wide > 1;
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

Condition Arithmetic::unknownCondition() {
  return {Names.atLeast(Polynomial::symbol(Names.data()), 1), {}};
}

Condition Arithmetic::simplified(Condition Test) {
  Test.True = Test.True.coalesce();
  if (Test.True.n_basic_set() > MaxPieces)
    return unknownCondition();
  return Test;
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
    if (!(Poly - Poly.constantTerm()).fitsIn(HashBits))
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

/// A product of two values that vary, bounded by the products of their bounds.
Value Arithmetic::enclosed(const Polynomial &Left, const Polynomial &Right,
                           QualType Type) {
  if (InLoopCondition || Names.isData(Left) || Names.isData(Right) ||
      !Left.fitsIn(HashBits) || !Right.fitsIn(HashBits))
    return unknown(Type);
  auto A = Names.bounds(Left, Where);
  auto B = Names.bounds(Right, Where);
  if (!A || !B)
    return unknown(Type);
  Expr Low = A->first * B->first;
  Expr High = Low;
  for (const Expr &Corner :
       {A->first * B->second, A->second * B->first, A->second * B->second}) {
    Low = min(Low, Corner);
    High = max(High, Corner);
  }
  Value Result = between(Names.computed(Low), Names.computed(High));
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
  if (Names.varies(Left.Poly) && Names.varies(Right.Poly))
    return enclosed(Left.Poly, Right.Poly, Type);
  return Value{.Poly = Left.Poly * Right.Poly, .Wraps = wraps(Type)};
}

/// \p Left is unwrapped, and \p Divisor is not 0.
std::optional<Value> Arithmetic::divide(const Value &Left, int64_t Divisor,
                                        bool RoundDown, QualType Type) {
  if (std::optional<Polynomial> Whole = Left.Poly.exactQuotient(Divisor))
    return Value{.Poly = *Whole};
  if (!Names.isAffine(Left.Poly))
    return std::nullopt;
  int64_t Size = std::abs(Divisor);
  unsigned Bits = Context.getIntWidth(Type);
  if (Names.isData(Left.Poly) && Divisor > 0 && !isSigned(Type) &&
      !isProven(Size * Polynomial(255) - Left.Poly) &&
      llvm::maxUIntN(Bits) / Size <= llvm::maxUIntN(NarrowBits))
    return between(0, static_cast<int64_t>(llvm::maxUIntN(Bits) / Size));
  isl::pw_aff Dividend = Names.function(Left.Poly);
  isl::pw_aff Result = RoundDown || isProven(Left.Poly)
                           ? Dividend.scale_down(Size).floor()
                           : Dividend.tdiv_q(Names.function(Size));
  return fromFunction(Divisor < 0 ? Result.neg() : Result, Type);
}

/// Data that bounds the quotient of what varies by a parameter.
std::optional<Value> Arithmetic::quotient(const Polynomial &Dividend,
                                          const Polynomial &Divisor) {
  if (InLoopCondition || Names.varies(Divisor) || !Names.varies(Dividend) ||
      (Names.isData(Dividend) && !isProven(Dividend)))
    return std::nullopt;
  auto Range = Names.bounds(Dividend, Where);
  if (!Range)
    return std::nullopt;
  Value Result = between(
      0,
      Names.computed(floorDiv(Range->second, max(Names.formula(Divisor), 1))));
  Quotients.push_back({Dividend, Divisor, Names.variables(Result.Poly)[0]});
  assumeNonNegative(Result, Dividend, "has a negative dividend");
  assumeNonNegative(Result, Divisor - 1, "has a divisor below 1");
  return Result;
}

/// \p Sum with `k` for each `k / w * w + k % w`.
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

/// Data that bounds `Left | Right` or `Left ^ Right`, as in a butterfly.
std::optional<Value> Arithmetic::merge(BinaryOperatorKind Opcode,
                                       const Value &Left, const Value &Right,
                                       QualType Type) {
  if (Names.varies(Left.Poly) == Names.varies(Right.Poly))
    return std::nullopt;
  if (Names.varies(Right.Poly))
    return merge(Opcode, Right, Left, Type);
  if (Left.Wraps || !Names.isAffine(Left.Poly) ||
      !Right.Poly.fitsIn(NarrowBits) || !isProven(Left.Poly))
    return std::nullopt;
  Value Bits = unwrapped(Right, Type);
  if (Names.varies(Bits.Poly))
    return std::nullopt;
  Value Result =
      between(Opcode == clang::BO_Or ? Left.Poly : 0, Left.Poly + Bits.Poly);
  Result.Pending = Bits.Pending;
  assumeNonNegative(Result, Bits.Poly, "has a negative mask");
  return Result;
}

/// `Index % Period` as a few shifted copies of Index, if that stays within a
/// few periods for all but the smallest ones.
std::optional<Value> Arithmetic::periodic(const Polynomial &Index,
                                          const Polynomial &Period) {
  constexpr int64_t Periods = 3;
  constexpr int64_t SmallPeriod = 16;
  if (InLoopCondition || !Names.isAffine(Index))
    return std::nullopt;
  Polynomial Margins[] = {Index + Period - 1, Periods * Period - 1 - Index};
  isl::set Usual = Where.intersect(Names.atLeast(Period, SmallPeriod));
  Value Result;
  for (const Polynomial &Margin : Margins) {
    if (!Names.never(Usual.intersect(Names.below(Margin, 0))))
      return std::nullopt;
    assumeNonNegative(Result, Margin, "wraps more than twice");
  }
  if (Names.never(Usual))
    return std::nullopt;
  isl::pw_aff Pieces =
      Names.function(Index).intersect_domain(Names.below(Index, Period));
  for (int64_t Lap = 1; Lap < Periods; ++Lap) {
    Polynomial Shifted = Index - Lap * Period;
    Pieces = Pieces.union_add(Names.function(Shifted).intersect_domain(
        Names.atLeast(Shifted, 0).intersect(Names.below(Shifted, Period))));
  }
  isl::set Valid = Where.intersect(Names.atLeast(Period, 1));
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
    if (!Names.isAffine(Index) || Names.isData(Index)) {
      if (!Names.varies(Index))
        return std::nullopt;
      return between(NonNegative ? 0 : 1 - Size, Size - 1);
    }
    isl::pw_aff Dividend = Names.function(Index);
    return fromFunction(NonNegative ? Dividend.mod(Size)
                                    : Dividend.tdiv_r(Names.function(Size)),
                        Type);
  }
  if (Names.varies(Right.Poly) || !Names.varies(Index))
    return std::nullopt;

  std::optional<Value> Result = periodic(Index, Right.Poly);
  if (!Result) {
    bool NonNegative = !isSigned(Type) || isProven(Index);
    bool Assume = !NonNegative && !Names.isData(Index);
    Result = between(NonNegative || Assume ? Polynomial(0) : 1 - Right.Poly,
                     Right.Poly - 1);
    Remainders.push_back({Index, Right.Poly, Names.variables(Result->Poly)[0]});
    if (Assume)
      Result->Pending.push_back(need(Index, "has a negative dividend"));
  }
  assumeNonNegative(*Result, Right.Poly - 1, "has a divisor below 1");
  return Result;
}

/// `Left & Right`, where Right is the mask.
std::optional<Value> Arithmetic::mask(const Value &Left, const Value &Right,
                                      QualType Type) {
  if (Names.varies(Right.Poly))
    return std::nullopt;
  std::optional<int64_t> Bits = Right.Poly.constant();
  bool IsAffine = Names.isAffine(Left.Poly) && !Names.isData(Left.Poly) &&
                  Left.Poly.fitsIn(HashBits);
  if (Bits && IsAffine) {
    isl::pw_aff Function = Names.function(Left.Poly);
    if (*Bits >= 0 && llvm::isPowerOf2_64(*Bits + 1))
      return fromFunction(Function.mod(*Bits + 1), Type);
    if (*Bits < 0 && llvm::isPowerOf2_64(-*Bits)) {
      Value Result =
          fromFunction(Function.scale_down(-*Bits).floor().scale(-*Bits), Type);
      Result.Wraps = Left.Wraps;
      return Result;
    }
  }
  if (!Names.varies(Left.Poly) || (Bits && *Bits < 0))
    return std::nullopt;
  Value Limit = unwrapped(Right, Type);
  if (Names.varies(Limit.Poly))
    return std::nullopt;
  Value Result = between(0, Limit.Poly);
  Result.Pending = Limit.Pending;
  assumeNonNegative(Result, Limit.Poly, "has a negative mask");
  return Result;
}

/// Whether \p Dividend is less like an index than like a hash, with a
/// parameter that has nothing to do with the loops or with \p Divisor.
bool Arithmetic::isSeeded(const Polynomial &Dividend,
                          const Polynomial &Divisor) const {
  std::vector<std::string> Bounds = symbolsIn(Where);
  for (const auto &[Product, Coefficient] : Dividend.terms())
    for (Symbol Factor : Product)
      if (Names[Factor].Host && Divisor.coefficientOf(Factor) == 0 &&
          !llvm::is_contained(Bounds, Names[Factor].Name))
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
    if (Count || Names.varies(Right.Poly) || !Names.varies(Left.Poly))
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
    if (!Count && !Names.varies(Left.Poly))
      return std::nullopt;
    Left = unwrapped(Left, Type);
    Right = unwrapped(Right, Type);
    if (Opcode == clang::BO_Rem) {
      // An unsigned remainder has its bounds whatever the dividend is.
      if (!isSigned(Type) && Names.varies(Left.Poly) &&
          llvm::any_of(Left.Pending, [&](const Need &Each) {
            return isSeeded(Each.Margin, Right.Poly);
          }))
        Left = unknown(Type);
      return remainder(Left, Right, Type);
    }
    if (Count = Right.Poly.constant(); Count && *Count != 0)
      return divide(Left, *Count, !isSigned(Type), Type);
    return Count ? std::nullopt : quotient(Left.Poly, Right.Poly);
  case clang::BO_And:
    if (Names.varies(Right.Poly) || Left.Poly.constant())
      std::swap(Left, Right);
    // A masked value has its bounds whatever was masked.
    if (Names.isData(Left.Poly) || !Names.isAffine(Left.Poly))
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
    if (Names.varies(Left.Poly) || Names.varies(Right.Poly))
      return unknown(Type);
    A = Left;
    B = Right;
    Expr First = Names.formula(A.Poly);
    Expr Second = Names.formula(B.Poly);
    std::string Sign = clang::BinaryOperator::getOpcodeStr(Opcode).str();
    Result = parameter("(" + First.str() + ")" + Sign + "(" + Second.str() +
                           ")" + Type.getCanonicalType().getAsString(),
                       {.From = HostValue::Source::Operation,
                        .Spelling = Names.spelling(First) + " " + Sign + " " +
                                    Names.spelling(Second),
                        .Type = Type,
                        .Opcode = Opcode,
                        .Left = First,
                        .Right = Second});
  }
  addNeeds(Result->Pending, A.Pending);
  addNeeds(Result->Pending, B.Pending);
  return *Result;
}

/// `Margin >= 0` for `Margin = c - s*d`, the test of a loop that steps by the
/// parameter s: `d <= floor(c / s)`. For `==` and `!=`, s must divide c.
std::optional<Condition> Arithmetic::strideTest(BinaryOperatorKind Opcode,
                                                const Polynomial &Margin) {
  std::vector<Symbol> Varying = Names.variables(Margin);
  if (!InLoopCondition || Varying.size() != 1 || Names.isData(Margin))
    return std::nullopt;
  Polynomial Counter = Polynomial::symbol(Varying[0]);
  Polynomial Step = 0 - Margin.coefficientOf(Varying[0]);
  bool IsEquality = clang::BinaryOperator::isEqualityOp(Opcode);
  if (Step.leadingTerm().second < 0)
    return IsEquality ? strideTest(Opcode, 0 - Margin) : std::nullopt;
  Polynomial Distance = Margin + Step * Counter;
  Polynomial Last = Names.computed(
      floorDiv(Names.formula(Distance), max(Names.formula(Step), 1)));
  Condition Result{Names.atLeast(Last, Counter),
                   {need(Step - 1, "has a step below 1")}};
  if (!IsEquality)
    return Result;
  Result.True = Result.True.intersect(Names.atLeast(Counter, Last));
  if (Opcode == clang::BO_NE)
    Result.True = Names.all().subtract(Result.True);
  Result.Pending.push_back(need(Step * Last - Distance, "steps past its end"));
  return Result;
}

/// `(unsigned)i < n` for an `i` that may be negative, and then fails the test.
std::optional<Condition> Arithmetic::rangeTest(BinaryOperatorKind Opcode,
                                               const Value &Index,
                                               const Value &Limit,
                                               QualType Type) {
  unsigned Bits = Context.getIntWidth(Type);
  bool IsData = Names.isData(Index.Poly);
  if (InLoopCondition || isSigned(Type) || !Index.Wraps ||
      !Names.varies(Index.Poly) || Names.varies(Limit.Poly) ||
      !Names.isAffine(Index.Poly) || !Index.Poly.fitsIn(HashBits) ||
      !Limit.Poly.fitsIn(Bits < 64 ? Bits - 1 : 60) ||
      (Bits == 64 && (IsData || mayOverflow(Index.Poly))) ||
      isProven(Index.Poly))
    return std::nullopt;
  Value Bound = unwrapped(Limit, Type);
  if (Names.varies(Bound.Poly))
    return std::nullopt;
  if (Bits < 64) {
    int64_t Half = int64_t{1} << (Bits - 1);
    if (IsData &&
        (!isProven(Index.Poly + Half) || !isProven(2 * Half - 1 - Index.Poly)))
      return std::nullopt;
    for (const Polynomial &Margin :
         {Index.Poly + Half, 2 * Half - 1 - Index.Poly, Half - 1 - Bound.Poly})
      assumeNonNegative(Bound, Margin, "wraps around");
  }
  addNeeds(Bound.Pending, Index.Pending);
  bool Includes = Opcode == clang::BO_LE || Opcode == clang::BO_GT;
  isl::set Inside =
      Names.atLeast(Index.Poly, 0)
          .intersect(Names.below(Index.Poly, Bound.Poly + Includes));
  bool IsLess = Opcode == clang::BO_LT || Opcode == clang::BO_LE;
  return Condition{IsLess ? Inside : Names.all().subtract(Inside),
                   Bound.Pending};
}

Condition Arithmetic::compare(BinaryOperatorKind Opcode, Value Left,
                              Value Right, QualType Type) {
  if (clang::BinaryOperator::isRelationalOp(Opcode))
    if (std::optional<Condition> Range = rangeTest(Opcode, Left, Right, Type))
      return *Range;
  bool IsEquality = clang::BinaryOperator::isEqualityOp(Opcode);
  // Equality modulo 2^64 is equality, where nothing leaves 64 bits.
  if (!IsEquality || Context.getIntWidth(Type) < 64 ||
      Names.isData(Left.Poly) || Names.isData(Right.Poly) ||
      mayOverflow(Left.Poly) || mayOverflow(Right.Poly)) {
    Left = unwrapped(Left, Type);
    Right = unwrapped(Right, Type);
  }
  if (!Left.Poly.fitsIn(60) || !Right.Poly.fitsIn(60))
    return unknownCondition();
  bool IsLess = Opcode == clang::BO_LT || Opcode == clang::BO_LE;
  bool IsStrict = Opcode == clang::BO_LT || Opcode == clang::BO_GT;
  Polynomial Margin =
      (IsLess ? Right.Poly - Left.Poly : Left.Poly - Right.Poly) - IsStrict;

  std::optional<Condition> Result;
  if (Names.isAffine(Margin)) {
    isl::pw_aff Function = Names.function(Margin);
    isl::pw_aff Zero = Names.function(0);
    Result = Condition{Opcode == clang::BO_EQ   ? Function.eq_set(Zero)
                       : Opcode == clang::BO_NE ? Function.ne_set(Zero)
                                                : nonNegative(Function)};
  } else {
    Result = strideTest(Opcode, Margin);
  }
  if (!Result)
    return unknownCondition();
  addNeeds(Result->Pending, Left.Pending);
  addNeeds(Result->Pending, Right.Pending);
  return simplified(*Result);
}

Condition Arithmetic::isTrue(const Value &Operand, QualType Type) {
  if (Names.varies(Operand.Poly) || Operand.Poly.constant())
    return compare(clang::BO_NE, Operand, {}, Type);
  // A flag of its own is one constraint, where `!= 0` is two disjuncts.
  Value Number =
      Context.getIntWidth(Type) < 64 ? unwrapped(Operand, Type) : Operand;
  if (Names.varies(Number.Poly))
    return unknownCondition();
  Polynomial Flag = Names.computed(!equal(Names.formula(Number.Poly), 0));
  return {Names.atLeast(Flag, 1), Number.Pending};
}

Value Arithmetic::select(const Condition &Test, const Value &Then,
                         const Value &Else, QualType Type) {
  if (!Then.Poly.fitsIn(58) || !Else.Poly.fitsIn(58))
    return unknown(Type);
  Polynomial Common = Names.isAffine(Else.Poly) ? 0 : Else.Poly;
  if (!Names.isAffine(Then.Poly - Common))
    return unknown(Type);
  isl::pw_aff Pieces =
      Names.function(Then.Poly - Common)
          .intersect_domain(Test.True)
          .union_add(
              Names.function(Else.Poly - Common).subtract_domain(Test.True));
  Value Result = fromFunction(Pieces, Context.LongLongTy);
  Result.Poly = Result.Poly + Common;
  Result.Wraps = Then.Wraps || Else.Wraps;
  for (const Needs *Each : {&Test.Pending, &Then.Pending, &Else.Pending})
    addNeeds(Result.Pending, *Each);
  return Result;
}

} // namespace accel::extract
