// The error functions and the gamma function.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_SPECIAL_H
#define ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_SPECIAL_H

#include "Exponential.h"
#include "Logarithm.h"
#include "Trigonometric.h"

namespace accel::math {

/// erfc X as 2^k times a pair, for X >= 0.
///
/// It is e^(-x^2) times a function that falls like 1 / x. A quotient of low
/// degree, which is cheap to compute in pairs, is within 1% of that function.
/// So the long correction needs no pairs.
template <typename T> ExpParts<T> erfcParts(T X) {
  using C = Constants<T>;
  // From here on, the result rounds to zero.
  X = atMost<T>(X, IsDouble<T> ? 27.5 : 10.25);
  auto [K, Gaussian] = expParts(twoProduct(X, -X));
  Pair<T> Dividend = multiplyAdd(X, C::ErfcSlope, C::ErfcOffset);
  Dividend.Lo += polynomial(X, C::Erfc) / polynomial(X, C::ErfcDivisor);
  Pair<T> Inner = fastTwoSum(C::ErfcShift, X);
  Pair<T> Divisor = multiplyAdd(Inner.Hi, X, C::ErfcOffset);
  Divisor.Lo = fma(Inner.Lo, X, Divisor.Lo);
  return {K, normalise(Gaussian) * (Dividend / Divisor)};
}

template <typename T> T erfc(T X) {
  auto [K, Fraction] = erfcParts(abs(X));
  T Tail = scale(Fraction.rounded(), K);
  return X < 0 ? 2 - Tail : Tail;
}

template <typename T> T erf(T X) {
  T Size = abs(X);
  T Result = fma(Size, polynomial(X * X, Constants<T>::Erf), Size);
  if (Size > T(0.5)) {
    // From 6 on, the result rounds to 1.
    auto [K, Fraction] = erfcParts(atMost<T>(Size, 6));
    Pair<T> Rest = fastTwoSum(T(1), -K.twoToThe() * Fraction.Hi);
    Result = Rest.Hi + fma(-K.twoToThe(), Fraction.Lo, Rest.Lo);
  }
  return copysign(Result, X);
}

/// log gamma Y by Stirling's series, for Y >= 8.
template <typename T> Pair<T> logGamma(Pair<T> Y) {
  using C = Constants<T>;
  T Inverse = 1 / Y.Hi;
  Pair<T> Log = preciseLogPair(logParts(Y.Hi));
  Log.Lo = fma(Y.Lo, Inverse, Log.Lo);
  Pair<T> Series = {Inverse * polynomial(Inverse * Inverse, C::Stirling)};
  return Pair<T>{Y.Hi - T(0.5), Y.Lo} * Log + -Y + C::LogRootOfTwoPi + Series;
}

/// sin(pi X), for X >= 0.
template <typename T> T sinPi(T X) {
  constexpr auto &HalfPi = Constants<T>::HalfPi;
  T Quadrants = 2 * fma(trunc(X / 2), -2, X);
  auto Q = Whole<T>::nearest(Quadrants);
  return sine<T>(
      {Q.lowBits(), Pair<T>{HalfPi[0], HalfPi[1]} * (Quadrants - Q.value())},
      0);
}

/// Raises a small argument by gamma(y) = gamma(y + 1) / y, and reflects a
/// negative one by gamma(-y) = -pi / (y sin(pi y) gamma(y)).
template <typename T> T tgamma(T X) {
  constexpr auto &HalfPi = Constants<T>::HalfPi;
  if (abs(X) < Tiny<T> * Tiny<T>)
    return 1 / X;
  if (X < 0 && trunc(X) == X)
    return NaN<T>;
  // From 200 on, the result is infinite or zero.
  T Size = atMost<T>(abs(X), 200);
  Pair<T> Raised = {Size}, Product = {1};
  for (T Steps = 1; Raised.Hi < 8; ++Steps) {
    Product = Product * Raised;
    Raised = twoSum(Size, Steps);
  }
  Pair<T> Log = logGamma(Raised);
  auto [K, Power] = expParts(X < 0 ? -Log : Log);
  if (!(X < 0))
    return scale((normalise(Power) / Product).rounded(), K);
  T Sine = sinPi(-X);
  Pair<T> Factor =
      Pair<T>{2 * HalfPi[0], 2 * HalfPi[1]} / twoProduct(Size, abs(Sine));
  return copysign(scale((normalise(Power) * Product * Factor).rounded(), K),
                  -Sine);
}

} // namespace accel::math

#endif
