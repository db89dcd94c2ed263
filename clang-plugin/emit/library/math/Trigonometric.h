// Sine, cosine and tangent.
//
// Each writes |x| as q pi / 2 + r, with q whole and |r| <= pi / 4. A sine and a
// cosine of one argument differ only in their last few operations, so the
// optimiser shares the rest once both are inlined.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_TRIGONOMETRIC_H
#define ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_TRIGONOMETRIC_H

#include "Constants.h"

namespace accel::math {

template <typename T> struct Angle {
  /// Only the last two bits of q count.
  Bits<T> Quadrant;
  Pair<T> Rest;
};

/// Up to here, three parts of pi / 2 leave r accurate even where most cancels.
template <typename T> constexpr T ModerateAngle = IsDouble<T> ? 0x1p38 : 0x1p16;

/// Cody and Waite's reduction, for 0 <= X <= ModerateAngle.
template <typename T> Angle<T> reduceModerate(T X) {
  constexpr auto &HalfPi = Constants<T>::HalfPi;
  auto Q = Whole<T>::nearest(X, 1 / HalfPi[0]);
  Pair<T> Second = twoProduct(Q.value(), -HalfPi[1]);
  Second.Lo = fma(Q.value(), -HalfPi[2], Second.Lo);
  return {Q.lowBits(), fastTwoSum(fma(Q.value(), -HalfPi[0], X), Second)};
}

/// Payne and Hanek's reduction, for a finite X >= 1. With X = m 2^e, the
/// leading bits of 2 / pi add only whole turns, so m is multiplied by the next
/// 192.
inline Angle<double> reduceHuge(double X) {
  using Wide = unsigned __int128;
  constexpr uint64_t Implicit = uint64_t(1) << 52;
  uint64_t M = toBits(X) % Implicit + Implicit;
  int E = int(toBits(X) >> 52) - Bias<double> - 52;
  unsigned Skipped = 64 + E - 2, Offset = Skipped % 64;
  const uint64_t *Words = TwoOverPiBits + Skipped / 64;
  auto Product = [&](int I) {
    return Wide(M) * (Words[I] << Offset | Words[I + 1] >> 1 >> (63 - Offset));
  };
  // The fraction of a turn, and then the signed fraction of a quadrant.
  Wide Turn = (Product(0) << 64) + Product(1) + (Product(2) >> 64);
  auto Fraction = __int128(Turn << 2);
  Pair<double> Rest = fastTwoSum(
      int64_t(Fraction >> 75) * 0x1p-53,
      Pair<double>{uint64_t(Fraction >> 22) % (2 * Implicit) * 0x1p-106,
                   uint32_t(Fraction) % (1 << 22) * 0x1p-128});
  constexpr auto &HalfPi = Constants<double>::HalfPi;
  return {uint64_t(Turn >> 126) + (Fraction < 0),
          normalise(Rest) * Pair<double>{HalfPi[0], HalfPi[1]}};
}

/// The sine of an angle that is \p Ahead quadrants further on.
template <typename T> T sine(Angle<T> A, unsigned Ahead) {
  using C = Constants<T>;
  auto [R, Error] = A.Rest;
  T Square = R * R;
  Pair<T> Parabola = multiplyAdd(R / -2, R, T(1));
  T Sin = R + fma(Square * R, polynomial(Square, C::Sin), Error * Parabola.Hi);
  T Cos = Parabola.Hi + fma(Square * Square, polynomial(Square, C::Cos),
                            fma(-R, Error, Parabola.Lo));
  Bits<T> Quadrant = A.Quadrant + Ahead;
  return flipSign(Quadrant & 1 ? Cos : Sin, Quadrant << (8 * sizeof(T) - 2));
}

/// With t = 2 tan(r / 2), whose series is short, tan r = t / (1 - t^2 / 4).
template <typename T> T tangent(Angle<T> A) {
  auto [R, Error] = A.Rest;
  T Square = R * R;
  Pair<T> Rise =
      fastTwoSum(R, fma(Square * R, polynomial(Square, Constants<T>::Tan),
                        fma(Square / 4, Error, Error)));
  Pair<T> Run = multiplyAdd(Rise.Hi / -4, Rise.Hi, T(1));
  Run.Lo = fma(Rise.Hi / -2, Rise.Lo, Run.Lo);
  bool IsOdd = A.Quadrant & 1;
  return (choose(IsOdd, -Run, Rise) / choose(IsOdd, Rise, Run)).rounded();
}

// These two stay out of line, and SIMD lanes call them one at a time.

[[gnu::cold, gnu::noinline]] inline double sineOfLarge(double X,
                                                       unsigned Ahead) {
  return X < Infinity<double> ? sine(reduceHuge(X), Ahead) : NaN<double>;
}

[[gnu::cold, gnu::noinline]] inline double tangentOfLarge(double X) {
  return X < Infinity<double> ? tangent(reduceHuge(X)) : NaN<double>;
}

/// A large float is tried as a double, which mostly keeps SIMD lanes together.
template <typename T> T sineOfSize(T X, unsigned Ahead) {
  T Result = sine(reduceModerate(abs(X)), Ahead);
  if (abs(X) > ModerateAngle<T>) [[unlikely]]
    Result =
        IsDouble<T> ? sineOfLarge(abs(X), Ahead) : sineOfSize<double>(X, Ahead);
  return Result;
}

template <typename T> T sin(T X) {
  return flipSign(sineOfSize(X, 0), toBits(X));
}
template <typename T> T cos(T X) { return sineOfSize(X, 1); }

template <typename T> T tan(T X) {
  T Result = tangent(reduceModerate(abs(X)));
  if (abs(X) > ModerateAngle<T>) [[unlikely]]
    Result = IsDouble<T> ? tangentOfLarge(abs(X)) : tan<double>(abs(X));
  return flipSign(Result, toBits(X));
}

} // namespace accel::math

#endif
