// Comparisons of symbolic values, and choices between them.

#include "extract/symbolic/Arithmetic.h"

namespace accel::extract {

using clang::BinaryOperatorKind;
using clang::QualType;

Condition Arithmetic::unknownCondition() {
  return {Symbols.atLeast(Polynomial::symbol(Symbols.data()), 1), {}};
}

Condition Arithmetic::simplified(Condition Test) {
  Test.True = Test.True.coalesce();
  if (Test.True.n_basic_set() > MaxPieces)
    return unknownCondition();
  return Test;
}

/// The test of a loop that steps by a parameter s. With `Margin = c - s*d` for
/// the dimension d, `Margin >= 0` becomes the affine `d <= floor(c / s)`. For
/// `==` and `!=`, s must divide c.
std::optional<Condition> Arithmetic::strideTest(BinaryOperatorKind Opcode,
                                                const Polynomial &Margin) {
  std::vector<Symbol> Varying = Symbols.variables(Margin);
  if (!InLoopCondition || Varying.size() != 1 || Symbols.isData(Margin))
    return std::nullopt;
  Polynomial Counter = Polynomial::symbol(Varying[0]);
  Polynomial Step = 0 - Margin.coefficientOf(Varying[0]);
  bool IsEquality = clang::BinaryOperator::isEqualityOp(Opcode);
  if (Step.leadingTerm().second < 0)
    return IsEquality ? strideTest(Opcode, 0 - Margin) : std::nullopt;
  Polynomial Distance = Margin + Step * Counter;
  Polynomial Last = Symbols.computed(
      floorDiv(Symbols.formula(Distance), max(Symbols.formula(Step), 1)));
  Condition Result{Symbols.atLeast(Last, Counter),
                   {noWrapCondition(Step - 1, "has a step below 1")}};
  if (!IsEquality)
    return Result;
  Result.True = Result.True.intersect(Symbols.atLeast(Counter, Last));
  if (Opcode == clang::BO_NE)
    Result.True = Symbols.all().subtract(Result.True);
  Result.Pending.push_back(
      noWrapCondition(Step * Last - Distance, "steps past its end"));
  return Result;
}

/// The idiom `(unsigned)i < n`, as `0 <= i < n`, for an `i` that may be
/// negative.
std::optional<Condition> Arithmetic::rangeTest(BinaryOperatorKind Opcode,
                                               const Value &Index,
                                               const Value &Limit,
                                               QualType Type) {
  unsigned Bits = Context.getIntWidth(Type);
  bool IsData = Symbols.isData(Index.Poly);
  if (InLoopCondition || isSigned(Type) || !Index.Wraps ||
      !Symbols.varies(Index.Poly) || Symbols.varies(Limit.Poly) ||
      !Symbols.isAffine(Index.Poly) || !Index.Poly.fitsIn(HashBits) ||
      !Limit.Poly.fitsIn(Bits < 64 ? Bits - 1 : 60) ||
      (Bits == 64 && (IsData || mayOverflow(Index.Poly))) ||
      isProven(Index.Poly))
    return std::nullopt;
  Value Bound = unwrapped(Limit, Type);
  if (Symbols.varies(Bound.Poly))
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
  addConditions(Bound.Pending, Index.Pending);
  bool Includes = Opcode == clang::BO_LE || Opcode == clang::BO_GT;
  isl::set Inside =
      Symbols.atLeast(Index.Poly, 0)
          .intersect(Symbols.below(Index.Poly, Bound.Poly + Includes));
  bool IsLess = Opcode == clang::BO_LT || Opcode == clang::BO_LE;
  return Condition{IsLess ? Inside : Symbols.all().subtract(Inside),
                   Bound.Pending};
}

Condition Arithmetic::compare(BinaryOperatorKind Opcode, Value Left,
                              Value Right, QualType Type) {
  if (clang::BinaryOperator::isRelationalOp(Opcode))
    if (std::optional<Condition> Range = rangeTest(Opcode, Left, Right, Type))
      return *Range;
  bool IsEquality = clang::BinaryOperator::isEqualityOp(Opcode);
  // Equality modulo 2^64 is plain equality if neither side overflows 64 bits.
  // Otherwise the operands must be unwrapped.
  if (!IsEquality || Context.getIntWidth(Type) < 64 ||
      Symbols.isData(Left.Poly) || Symbols.isData(Right.Poly) ||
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
  if (Symbols.isAffine(Margin)) {
    isl::pw_aff Function = Symbols.function(Margin);
    isl::pw_aff Zero = Symbols.function(0);
    Result = Condition{Opcode == clang::BO_EQ   ? Function.eq_set(Zero)
                       : Opcode == clang::BO_NE ? Function.ne_set(Zero)
                                                : nonNegative(Function)};
  } else {
    Result = strideTest(Opcode, Margin);
  }
  if (!Result)
    return unknownCondition();
  addConditions(Result->Pending, Left.Pending);
  addConditions(Result->Pending, Right.Pending);
  return simplified(*Result);
}

Condition Arithmetic::isTrue(const Value &Operand, QualType Type) {
  if (Symbols.varies(Operand.Poly) || Operand.Poly.constant())
    return compare(clang::BO_NE, Operand, {}, Type);
  // Compute the test on the host: `flag >= 1` is one constraint, where `x != 0`
  // is two disjuncts.
  Value Number =
      Context.getIntWidth(Type) < 64 ? unwrapped(Operand, Type) : Operand;
  if (Symbols.varies(Number.Poly))
    return unknownCondition();
  Polynomial Flag = Symbols.computed(!equal(Symbols.formula(Number.Poly), 0));
  return {Symbols.atLeast(Flag, 1), Number.Pending};
}

Value Arithmetic::select(const Condition &Test, const Value &Then,
                         const Value &Else, QualType Type) {
  if (!Then.Poly.fitsIn(58) || !Else.Poly.fitsIn(58))
    return unknown(Type);
  Polynomial Common = Symbols.isAffine(Else.Poly) ? 0 : Else.Poly;
  if (!Symbols.isAffine(Then.Poly - Common))
    return unknown(Type);
  isl::pw_aff Pieces =
      Symbols.function(Then.Poly - Common)
          .intersect_domain(Test.True)
          .union_add(
              Symbols.function(Else.Poly - Common).subtract_domain(Test.True));
  Value Result = fromFunction(Pieces, Context.LongLongTy);
  Result.Poly = Result.Poly + Common;
  Result.Wraps = Then.Wraps || Else.Wraps;
  for (const NoWrapConditions *Conditions :
       {&Test.Pending, &Then.Pending, &Else.Pending})
    addConditions(Result.Pending, *Conditions);
  return Result;
}

} // namespace accel::extract
