// The functions whose results C defines to the bit.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_EXACT_H
#define ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_EXACT_H

#include "Real.h"

namespace accel::math {

template <typename T> bool isFiniteNonzero(T X) {
  return X != 0 && abs(X) < Infinity<T>;
}

/// floor(log2 |X|), for a finite X that is not zero.
template <typename T> int exponentOf(T X) {
  int Raised = abs(X) < LeastNormal<T> ? FractionBits<T> : 0;
  return int(toBits(abs(X) * twoTo<T>(Raised)) >> FractionBits<T>) - Bias<T> -
         Raised;
}

/// Takes up to three steps, of which only one can round.
template <typename T> T ldexp(T X, int N) {
  constexpr int Up = Bias<T>, Least = 1 - Bias<T>;
  constexpr int Down = Least + FractionBits<T> + 1;
  for (int Steps = 0; Steps < 2; ++Steps) {
    int Step = N > Up ? Up : N < Least ? Down : 0;
    X *= twoTo<T>(Step);
    N -= Step;
  }
  return X * twoTo<T>(atLeast(atMost(N, Up), Least));
}
template <typename T> T scalbn(T X, int N) { return ldexp(X, N); }

template <typename T> T logb(T X) {
  return isFiniteNonzero(X) ? exponentOf(X) : X == 0 ? -Infinity<T> : abs(X);
}

/// C leaves the result open if X is out of range. This is x86-64's.
template <typename T> int64_t toInteger(T X) {
  return abs(X) < T(0x1p63) ? int64_t(X) : INT64_MIN;
}
template <typename T> int64_t lrint(T X) {
  return toInteger(__builtin_elementwise_rint(X));
}
template <typename T> int64_t lround(T X) {
  return toInteger(__builtin_elementwise_round(X));
}
template <typename T> int64_t llrint(T X) { return lrint(X); }
template <typename T> int64_t llround(T X) { return lround(X); }

template <typename T> T fdim(T X, T Y) { return X <= Y ? 0 : X - Y; }

template <typename T> T nextafter(T X, T Y) {
  if (isNaN(X) || isNaN(Y))
    return X + Y;
  if (X == Y)
    return Y;
  if (X == 0)
    return copysign(fromBits<T>(1), Y);
  return fromBits<T>((X < Y) == (X > 0) ? toBits(X) + 1 : toBits(X) - 1);
}

/// Long division, with nearly a significand's worth of quotient in each step.
template <typename T> T fmod(T X, T Y) {
  constexpr int QuotientBits = FractionBits<T> - 2;
  T Left = abs(X), Divisor = abs(Y);
  if (!(Left < Infinity<T> && Divisor > 0))
    return NaN<T>;
  while (Left >= Divisor) {
    T Unit = Divisor;
    if (Left > Unit * twoTo<T>(QuotientBits)) [[unlikely]]
      Unit =
          ldexp(Unit, exponentOf(Left) - exponentOf(Unit) - QuotientBits + 1);
    // The quotient may have been rounded up to a whole number.
    Left = fma(-trunc(Left / Unit), Unit, Left);
    Left += Left < 0 ? Unit : 0;
  }
  return copysign(Left, X);
}

template <typename T> T remainder(T X, T Y) {
  // This leaves a quotient of 0, 1 or 2, and a tie goes to the even one.
  T Divisor = abs(Y), Left = fmod(abs(X), 2 * Divisor);
  if (2 * Left > Divisor) {
    Left -= Divisor;
    if (2 * Left >= Divisor)
      Left -= Divisor;
  }
  return flipSign(Left, toBits(X));
}

} // namespace accel::math

#endif
