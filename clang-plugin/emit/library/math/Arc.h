// The inverse trigonometric functions.
//
// Each is a multiple of pi / 4, plus or minus the arcsine or arctangent of a
// number up to 1 / 2, which comes from a polynomial.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_ARC_H
#define ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_ARC_H

#include "Power.h"

namespace accel::math {

/// Octants * pi / 4 + Rest. The first term is zero, or else the larger.
template <typename T> T addOctants(T Octants, Pair<T> Rest) {
  constexpr auto &HalfPi = Constants<T>::HalfPi;
  Pair<T> Start = Pair<T>{HalfPi[0] / 2, HalfPi[1] / 2} * Octants;
  Pair<T> Sum = fastTwoSum(Start.Hi, Rest.Hi);
  return Sum.Hi + (Sum.Lo + Start.Lo + Rest.Lo);
}

/// asin x up to x = 1 / 2, and beyond it acos x = 2 asin sqrt((1 - x) / 2).
template <typename T> Pair<T> lesserArc(T X) {
  bool IsFar = X > T(0.5);
  T Square = IsFar ? fma(X, T(-0.5), T(0.5)) : X * X;
  Pair<T> Root = sqrt(Pair<T>{4 * Square});
  T Hi = IsFar ? Root.Hi : X, Lo = IsFar ? Root.Lo : 0;
  return {Hi, fma(Hi * Square, polynomial(Square, Constants<T>::Asin), Lo)};
}

template <typename T> T asin(T X) {
  bool IsFar = abs(X) > T(0.5);
  Pair<T> Arc = lesserArc(abs(X));
  return copysign(addOctants<T>(IsFar ? -2 : 0, Arc), X);
}

template <typename T> T acos(T X) {
  bool IsFar = abs(X) > T(0.5);
  Pair<T> Arc = lesserArc(abs(X));
  // Where the arc is to be subtracted, the whole sum is negated instead.
  T Octants = X < 0 ? (IsFar ? -4 : 2) : (IsFar ? 0 : -2);
  return abs(addOctants(Octants, Arc));
}

/// The angle of a point from the positive x axis, given the point's distances
/// from the axes, whether it is nearer to the y axis, and whether x is
/// negative.
template <typename T> T angleOf(Sides<T> Legs, bool IsSteep, bool IsLeft) {
  // atan(s / l) = pi / 4 + atan((s - l) / (s + l)), where s - l is exact.
  bool IsDiagonal = 2 * Legs.Short > Legs.Long;
  T Rise = Legs.Short - (IsDiagonal ? Legs.Long : 0);
  auto [Ratio, Error] =
      Pair<T>{Rise} / fastTwoSum(Legs.Long, IsDiagonal ? Legs.Short : 0);
  T Square = Ratio * Ratio;
  T Higher = Square * polynomial(Square, Constants<T>::Atan);
  Pair<T> Arc = {Ratio, fma(Ratio, Higher, fma(3 * Higher, Error, Error))};
  // Where the arc is to be subtracted, the whole sum is negated instead.
  T Octants = IsLeft ? (IsSteep ? 2 : -4) : (IsSteep ? -2 : 0);
  return abs(addOctants(Octants + (IsDiagonal ? 1 : 0), Arc));
}

template <typename T> T atan(T X) {
  T Size = atMost(abs(X), 1 / (Tiny<T> * Tiny<T>));
  return copysign(angleOf<T>({Size, 1}, Size > 1, false), X);
}

template <typename T> T atan2(T Y, T X) {
  const Sides<T> Given(X, Y);
  Sides<T> Legs = Given;
  if (!Legs.isModerate()) [[unlikely]] {
    Legs.moderate();
    if (Given.Long == Infinity<T> || Given.Long == 0) {
      Legs.Short = Given.Short == Infinity<T> ? 1 : 0 * Given.Short;
      Legs.Long = 1;
    }
  }
  T Result = angleOf(Legs, abs(Y) > abs(X), hasSignBit(X));
  // The angle is then its own tangent, and its pair may have underflowed.
  if (Result < Sides<T>::Least && Given.Short != 0) [[unlikely]]
    Result = Given.Short / Given.Long;
  return copysign(Result, Y);
}

} // namespace accel::math

#endif
