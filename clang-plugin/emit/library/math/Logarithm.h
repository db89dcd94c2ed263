// Logarithms and the inverse hyperbolic functions.
//
// Each writes x as 2^k m, with k whole and m within a factor of sqrt 2 of 1.
// Then log x = k ln 2 + 2 atanh(s / 2), where s = 2 (m - 1) / (m + 1). That
// series has only odd powers, and |s| < 0.35.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_LOGARITHM_H
#define ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_LOGARITHM_H

#include "Constants.h"

namespace accel::math {

/// As a test of a range of integers, it takes two instructions.
template <typename T> bool isPositiveNormal(T X) {
  constexpr Bits<T> Least = toBits(LeastNormal<T>);
  return toBits(X) - Least < toBits(Infinity<T>) - Least;
}

template <typename T> struct LogParts {
  T K, M;
};

/// Both parts are finite, but mean nothing unless X is positive and finite.
template <typename T> LogParts<T> logParts(T X) {
  constexpr Bits<T> Least = toBits(T(0.70710678118654752));
  constexpr Bits<T> FractionMask = (Bits<T>(1) << FractionBits<T>)-1;
  // The last bit of this counts units, as in Whole.
  constexpr T Shift = twoTo<T>(FractionBits<T>);
  T Excess = Shift + Bias<T>;
  if (!isPositiveNormal(X)) [[unlikely]] {
    X *= twoTo<T>(FractionBits<T>);
    Excess += FractionBits<T>;
  }
  // This carries into the exponent if the significand is at least sqrt 2.
  Bits<T> Raised = toBits(X) + (toBits(T(1)) - Least);
  return {fromBits<T>(toBits(Shift) | Raised >> FractionBits<T>) - Excess,
          fromBits<T>((Raised & FractionMask) + Least)};
}

/// \p Result if X is positive and finite, and otherwise X's logarithm.
template <typename T> T unlessSpecialLog(T X, T Result) {
  if (!isPositiveNormal(X)) [[unlikely]] {
    Result = X < Infinity<T> ? Result : X;
    Result = X < 0 ? NaN<T> : Result;
    Result = X == 0 ? -Infinity<T> : Result;
  }
  return Result;
}

/// s = f / (1 + f / 2), where f = m - 1 is exact.
template <typename T> Pair<T> seriesArgument(T M) {
  T F = M - 1, Reciprocal = 1 / fma(M, T(0.5), T(0.5)), S = F * Reciprocal;
  return {S, fma(F / 2, -S, F - S) * Reciprocal};
}

/// With about four more bits than T has; not normalised.
template <typename T> Pair<T> logPair(LogParts<T> X) {
  using C = Constants<T>;
  Pair<T> S = seriesArgument(X.M);
  T Square = S.Hi * S.Hi;
  Pair<T> Sum = fastTwoSum(X.K * C::Ln2.Hi, S);
  return {Sum.Hi, fma(Square * S.Hi, polynomial(Square, C::Log),
                      fma(X.K, C::Ln2.Lo, Sum.Lo))};
}

/// With a dozen more bits than T has, for a logarithm that becomes an exponent.
template <typename T> Pair<T> preciseLogPair(LogParts<T> X) {
  using C = Constants<T>;
  Pair<T> S = seriesArgument(X.M), Square = S * S;
  T Higher = polynomial(Square.Hi, C::PreciseLog);
  Pair<T> Factor = multiplyAdd(Square.Hi, Higher, C::Twelfth.Hi);
  Factor.Lo += fma(Square.Lo, Higher, C::Twelfth.Lo);
  Pair<T> Linear = fastTwoSum(X.K * C::Ln2.Hi, S);
  Pair<T> Sum = fastTwoSum(Linear.Hi, Square * S * Factor);
  return {Sum.Hi, Sum.Lo + fma(X.K, C::Ln2.Lo, Linear.Lo)};
}

template <typename T> T log(T X) {
  return unlessSpecialLog(X, logPair(logParts(X)).rounded());
}

template <typename T> T log2(T X) {
  Pair<T> Result = logPair(logParts(X)) * Constants<T>::Log2E;
  return unlessSpecialLog(X, Result.rounded());
}

template <typename T> T log10(T X) {
  Pair<T> Result = logPair(logParts(X)) * Constants<T>::Log10E;
  return unlessSpecialLog(X, Result.rounded());
}

/// log(2^Doublings X), for a normalised X that is not within Tiny of 1.
template <typename T> T log(Pair<T> X, T Doublings = -0.0) {
  LogParts<T> Parts = logParts(X.Hi);
  Parts.K += Doublings;
  Pair<T> Result = logPair(Parts);
  return unlessSpecialLog(X.Hi, Result.Hi + (Result.Lo + X.Lo / X.Hi));
}

template <typename T> T log1p(T X) {
  T Result = log(twoSum(T(1), X));
  return abs(X) < Tiny<T> ? fma(X / -2, X, X) : Result;
}

/// log(X + sqrt(X^2 + Offset)), where Offset is 1 or -1.
template <typename T> T logOfSumWithRoot(T X, T Offset) {
  Pair<T> Root = sqrt(normalise(twoProduct(X, X) + Pair<T>{Offset}));
  Pair<T> Sum = Root + Pair<T>{X};
  // The sum is then 2 X, and X^2 may have overflowed.
  bool IsHuge = X > 1 / Tiny<T>;
  return log<T>(choose(IsHuge, {X}, Sum), IsHuge ? 1 : 0);
}

template <typename T> T asinh(T X) {
  T Result = copysign(logOfSumWithRoot(abs(X), T(1)), X);
  return abs(X) < Tiny<T> ? X : Result;
}

template <typename T> T acosh(T X) {
  return logOfSumWithRoot(X < 1 ? NaN<T> : X, T(-1));
}

template <typename T> T atanh(T X) {
  T Size = abs(X);
  T Result = log(fastTwoSum(T(1), Size) / fastTwoSum(T(1), -Size)) / 2;
  Result = Size > 1 ? NaN<T> : Result;
  return Size < Tiny<T> ? X : copysign(Result, X);
}

} // namespace accel::math

#endif
