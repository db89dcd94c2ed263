// Powers and roots.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_POWER_H
#define ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_POWER_H

#include "Exponential.h"
#include "Logarithm.h"

namespace accel::math {

/// pow(X, Y), given e^(Y log |X|) wherever X and Y are finite and X is not
/// zero.
template <typename T> T specialPow(T X, T Y, T Result) {
  T Size = abs(X);
  bool IsFinite = Size < Infinity<T>, IsWhole = trunc(Y) == Y;
  bool IsOdd = IsWhole && trunc(Y / 2) != Y / 2;
  if (Size == 0 || !IsFinite)
    Result = (Size == 0) == (Y < 0) ? Infinity<T> : 0;
  if (IsOdd)
    Result = copysign(Result, X);
  if (isNaN(X) || isNaN(Y) || (X < 0 && IsFinite && !IsWhole))
    Result = NaN<T>;
  if (Y == 0 || X == 1 || (X == -1 && abs(Y) == Infinity<T>))
    Result = 1;
  return Result;
}

template <typename T> T pow(T X, T Y) {
  T Result = exp(preciseLogPair(logParts(abs(X))) * Y);
  if (!isPositiveNormal(X) || !(abs(Y) < Infinity<T>)) [[unlikely]]
    Result = specialPow(X, Y, Result);
  // Where unrolling reveals a 2, this is all that remains.
  return Y == 2 ? X * X : Result;
}

/// X^N, with the roundings of the compiler's support library.
template <typename T> T powi(T X, int N) {
  T Result = 1;
  for (int Left = N; Left != 0; Left /= 2, X *= X)
    if (Left % 2 != 0)
      Result *= X;
  return N < 0 ? 1 / Result : Result;
}

/// Writes x as 2^3q m, estimates 1 / cbrt m, and ends with a step of Newton's
/// method whose residual is exact.
template <typename T> T cbrt(T X) {
  constexpr T Third = T(1) / 3, CbrtOfTwo = 1.2599210498948732;
  T Size = abs(X);
  auto [K, M] = logParts(Size);
  auto Q = Whole<T>::nearest(K, Third);
  T Left = fma(Q.value(), -3, K);
  T Inverse = polynomial(M, Constants<T>::Cbrt);
  Inverse *= Left < 0 ? CbrtOfTwo : Left > 0 ? 1 / CbrtOfTwo : 1;
  M *= Whole<T>::nearest(Left).twoToThe();
  if constexpr (IsDouble<T>)
    Inverse =
        fma(fma(Inverse * Inverse, Inverse * -M, 1), Inverse * Third, Inverse);

  T Slope = Inverse * Inverse, Root = M * Slope;
  Pair<T> Square = twoProduct(Root, Root);
  T Residual = fma(-Square.Lo, Root, fma(-Square.Hi, Root, M));
  T Result = fma(Residual, Slope * Third, Root) * Q.twoToThe();
  return Size > 0 && Size < Infinity<T> ? copysign(Result, X) : X;
}

/// The sizes of two numbers, in order. If either was NaN, one of them is.
template <typename T> struct Sides {
  Sides(T X, T Y)
      : Short(abs(X) < abs(Y) ? abs(X) : abs(Y)),
        Long(abs(X) < abs(Y) ? abs(Y) : abs(X)) {}

  /// Whether Long^2 is far from overflow and underflow.
  bool isModerate() const { return Long > Least && Long < 1 / Least; }

  /// Scales sides that are not moderate, and returns the factor that undoes it.
  T moderate() {
    constexpr T Step = twoTo<T>(Bias<T> * 3 / 4);
    bool Shrinks = Long > 1;
    Short *= Shrinks ? 1 / Step : Step;
    Long *= Shrinks ? 1 / Step : Step;
    return Shrinks ? Step : 1 / Step;
  }

  static constexpr T Least = twoTo<T>(-Bias<T> / 3);
  T Short, Long;
};

template <typename T> T hypot(T X, T Y) {
  Sides<T> Legs(X, Y);
  T Unit = 1;
  if (!Legs.isModerate() || isNaN(Legs.Short)) [[unlikely]] {
    Unit = Legs.moderate();
    if (abs(X) == Infinity<T> || abs(Y) == Infinity<T>) {
      Legs = {1, 1};
      Unit = Infinity<T>;
    }
  }
  Pair<T> Square = twoProduct(Legs.Long, Legs.Long);
  Pair<T> Sum = multiplyAdd(Legs.Short, Legs.Short, Square.Hi);
  return sqrt(Pair<T>{Sum.Hi, Sum.Lo + Square.Lo}).rounded() * Unit;
}

} // namespace accel::math

#endif
