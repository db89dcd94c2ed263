// Double-word arithmetic: a number as the unevaluated sum of two.
//
// A function errs by under 1 ulp if it errs by under half of one before its
// last rounding. So each keeps its leading terms in pairs, and rounds them
// once.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_PAIR_H
#define ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_PAIR_H

#include "Real.h"

namespace accel::math {

/// Hi + Lo. It is normalised if Lo is within a few ulps of Hi.
template <typename T> struct Pair {
  T Hi;
  /// Compilers drop an addition of -0, but not of +0.
  T Lo = -0.0;

  T rounded() const { return Hi + Lo; }
  Pair operator-() const { return {-Hi, -Lo}; }
};

/// A + B exactly (Knuth's TwoSum).
template <typename T> Pair<T> twoSum(T A, T B) {
  T Hi = A + B, FromB = Hi - A;
  return {Hi, (A - (Hi - FromB)) + (B - FromB)};
}

/// A + B exactly, if A is a multiple of B's ulp, as it is if |A| >= |B|
/// (Dekker's Fast2Sum).
template <typename T> Pair<T> fastTwoSum(T A, T B) {
  T Hi = A + B;
  return {Hi, (A - Hi) + B};
}

/// The same condition holds for A and B.Hi.
template <typename T> Pair<T> fastTwoSum(T A, Pair<T> B) {
  Pair<T> Sum = fastTwoSum(A, B.Hi);
  return {Sum.Hi, Sum.Lo + B.Lo};
}

/// A * B exactly.
template <typename T> Pair<T> twoProduct(T A, T B) {
  T Hi = A * B;
  return {Hi, fma(A, B, -Hi)};
}

/// A * B + C, if the result's difference from C is exact: if they are within a
/// factor of two, or if the result is larger and C has few digits.
template <typename T> Pair<T> multiplyAdd(T A, T B, T C) {
  T Hi = fma(A, B, C);
  return {Hi, fma(A, B, C - Hi)};
}

template <typename T> Pair<T> normalise(Pair<T> A) {
  return fastTwoSum(A.Hi, A.Lo);
}

/// `If ? A : B` would pack a pair of floats into one integer, which SIMD code
/// pays for with shuffles.
template <typename T> Pair<T> choose(bool If, Pair<T> A, Pair<T> B) {
  return {If ? A.Hi : B.Hi, If ? A.Lo : B.Lo};
}

template <typename T> Pair<T> operator+(Pair<T> A, Pair<T> B) {
  Pair<T> Sum = twoSum(A.Hi, B.Hi);
  return {Sum.Hi, Sum.Lo + (A.Lo + B.Lo)};
}

template <typename T> Pair<T> operator*(Pair<T> A, T B) {
  Pair<T> Product = twoProduct(A.Hi, B);
  return {Product.Hi, fma(A.Lo, B, Product.Lo)};
}

/// One of the two must be normalised.
template <typename T> Pair<T> operator*(Pair<T> A, Pair<T> B) {
  Pair<T> Product = A * B.Hi;
  return {Product.Hi, fma(A.Hi, B.Lo, Product.Lo)};
}

/// B must be normalised, and its reciprocal a normal number.
template <typename T> Pair<T> operator/(Pair<T> A, Pair<T> B) {
  T Reciprocal = 1 / B.Hi, Hi = A.Hi * Reciprocal;
  T Remainder = fma(-Hi, B.Lo, fma(-Hi, B.Hi, A.Hi)) + A.Lo;
  return {Hi, Remainder * Reciprocal};
}

/// A must be normalised.
template <typename T> Pair<T> sqrt(Pair<T> A) {
  T Hi = sqrt(A.Hi);
  // The divisor is not zero even if A is.
  return {Hi, (fma(-Hi, Hi, A.Hi) + A.Lo) / fma(Hi, 2, LeastNormal<T>)};
}

} // namespace accel::math

#endif
