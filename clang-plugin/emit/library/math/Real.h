// The operations that the math library is made of. IEEE 754 fixes the result of
// each, so every target computes the same bits.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_REAL_H
#define ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_REAL_H

#include <stdint.h>

namespace accel::math {

template <typename T> struct Format;
template <> struct Format<float> {
  using Bits = uint32_t;
  static constexpr int FractionBits = 23, Bias = 127;
};
template <> struct Format<double> {
  using Bits = uint64_t;
  static constexpr int FractionBits = 52, Bias = 1023;
};

template <typename T> using Bits = Format<T>::Bits;
template <typename T> constexpr int FractionBits = Format<T>::FractionBits;
template <typename T> constexpr int Bias = Format<T>::Bias;
template <typename T> constexpr bool IsDouble = sizeof(T) == sizeof(double);

template <typename T> constexpr Bits<T> toBits(T X) {
  return __builtin_bit_cast(Bits<T>, X);
}
template <typename T> constexpr T fromBits(Bits<T> X) {
  return __builtin_bit_cast(T, X);
}

/// 2^N, which must be a normal number.
template <typename T> constexpr T twoTo(int N) {
  return fromBits<T>(Bits<T>(N + Bias<T>) << FractionBits<T>);
}

template <typename T> constexpr T Infinity = __builtin_inf();
template <typename T> constexpr T NaN = __builtin_nan("");
template <typename T> constexpr T LeastNormal = twoTo<T>(1 - Bias<T>);
template <typename T> constexpr Bits<T> SignBit = toBits(T(-0.0));
/// Below this, x^2 is lost beside 1.
template <typename T> constexpr T Tiny = twoTo<T>(-FractionBits<T> / 2 - 2);

template <typename T> T abs(T X) { return __builtin_elementwise_abs(X); }
template <typename T> T sqrt(T X) { return __builtin_elementwise_sqrt(X); }
template <typename T> T trunc(T X) { return __builtin_elementwise_trunc(X); }
template <typename T> T copysign(T X, T Sign) {
  return __builtin_elementwise_copysign(X, Sign);
}
// These are no template, so that an argument may be a literal such as 1.
inline float fma(float A, float B, float C) { return __builtin_fmaf(A, B, C); }
inline double fma(double A, double B, double C) {
  return __builtin_fma(A, B, C);
}

template <typename T> bool isNaN(T X) { return __builtin_isnan(X); }
template <typename T> bool hasSignBit(T X) { return toBits(X) & SignBit<T>; }

/// X, negated if the highest of \p Sign's bits is set.
template <typename T> T flipSign(T X, Bits<T> Sign) {
  return fromBits<T>(toBits(X) ^ (Sign & SignBit<T>));
}

/// Both keep a NaN in X.
template <typename T> T atMost(T X, T Limit) { return X > Limit ? Limit : X; }
template <typename T> T atLeast(T X, T Limit) { return X < Limit ? Limit : X; }

/// A whole number under 2^(FractionBits - 1), both as a real and as bits. Many
/// SIMD units cannot convert between doubles and 64-bit integers, so it is kept
/// as its sum with a constant so large that the last bit counts units.
template <typename T> class Whole {
public:
  /// The one nearest to A * B.
  static Whole nearest(T A, T B = 1) { return Whole(fma(A, B, Shift)); }

  T value() const { return Shifted - Shift; }
  /// Only the lower half of the bits is that of the number.
  Bits<T> lowBits() const { return toBits(Shifted) - Bias<T>; }
  /// 2 to this power, which must be a normal number.
  T twoToThe() const { return fromBits<T>(toBits(Shifted) << FractionBits<T>); }

private:
  static constexpr T Shift = 3 * twoTo<T>(FractionBits<T> - 1) + Bias<T>;

  explicit Whole(T Shifted) : Shifted(Shifted) {}

  T Shifted;
};

/// X^N, for N a power of two.
template <int N, typename T> T repeatedSquare(T X) {
  if constexpr (N == 1)
    return X;
  else
    return repeatedSquare<N / 2>(X * X);
}

/// Estrin's scheme, whose chain of dependent operations is short.
template <int Count, typename T> T estrin(T X, const T *Coefficients) {
  if constexpr (Count == 1) {
    return Coefficients[0];
  } else {
    constexpr int Low = 1 << (31 - __builtin_clz(Count - 1));
    return fma(estrin<Count - Low>(X, Coefficients + Low),
               repeatedSquare<Low>(X), estrin<Low>(X, Coefficients));
  }
}

/// Estrin's scheme rounds several times at the size of its first term. So the
/// \p Leading terms are added last, by Horner's rule.
template <int Leading = 1, typename T, int Count>
T polynomial(T X, const T (&Coefficients)[Count]) {
  T Sum = estrin<Count - Leading>(X, Coefficients + Leading);
  for (int I = Leading - 1; I >= 0; --I)
    Sum = fma(Sum, X, Coefficients[I]);
  return Sum;
}

} // namespace accel::math

#endif
