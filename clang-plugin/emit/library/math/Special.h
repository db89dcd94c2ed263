// The error functions and the gamma function.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_SPECIAL_H
#define ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_SPECIAL_H

#include "Exponential.h"
#include "Logarithm.h"
#include "Trigonometric.h"

namespace accel::math {

/// erfc x is e^(-x^2) times a function that falls like 1 / x. A quotient of low
/// degree, which is cheap to compute in pairs, is within 0.4% of that function.
/// So the long correction needs no pairs.
template <typename T> T erfc(T Argument) {
  using C = Constants<T>;
  // From here on, the result rounds to zero.
  T X = atMost<T>(abs(Argument), IsDouble<T> ? 27.5 : 10.25);
  auto [K, Gaussian] = expParts(twoProduct(X, -X));
  Pair<T> Dividend = multiplyAdd(X, C::ErfcSlope, C::ErfcOffset);
  Dividend.Lo += polynomial(X, C::Erfc) / polynomial(X, C::ErfcDivisor);
  Pair<T> Inner = fastTwoSum(C::ErfcShift, X);
  Pair<T> Divisor = multiplyAdd(Inner.Hi, X, C::ErfcOffset);
  Divisor.Lo = fma(Inner.Lo, X, Divisor.Lo);
  T Tail = scale((normalise(Gaussian) * (Dividend / Divisor)).rounded(), K);
  return Argument < 0 ? 2 - Tail : Tail;
}

/// Away from zero, erf x = 1 - e^y / 4, where y = log(4 erfc x) is a
/// polynomial. Its rounding errors grow with x, but e^y shrinks faster.
template <typename T> T erf(T X) {
  using C = Constants<T>;
  T Size = abs(X), Result = fma(Size, polynomial<3>(X * X, C::Erf), Size);
  if (Size > C::ErfSplit) {
    // From here on, the result rounds to 1.
    T Beyond = atMost<T>(Size, IsDouble<T> ? 6 : 4) - C::ErfSplit;
    auto [K, Reduced] = reduceByLn2<T>({polynomial<2>(Beyond, C::LogErfc)});
    T R = Reduced.rounded(), Power = K.twoToThe() / -4;
    Result = fma(Power, fma(R * R, polynomial(R, C::Exp), R), 1 + Power);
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
  auto [K, Power] = expParts(choose(X < 0, -Log, Log));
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
