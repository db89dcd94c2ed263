// Exponential and hyperbolic functions.
//
// Each writes x as k ln 2 + r, with k whole and |r| <= ln 2 / 2, so that e^x is
// 2^k e^r, and takes e^r from a polynomial.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_EXPONENTIAL_H
#define ACCEL_CLANG_PLUGIN_EMIT_LIBRARY_MATH_EXPONENTIAL_H

#include "Constants.h"

namespace accel::math {

/// X * 2^K, for an X of moderate size. A K far out of range gives +infinity or
/// +0 whatever X is, so callers need not guard what they compute X from.
template <typename T> T scale(T X, Whole<T> K) {
  T Result = X * K.twoToThe(), Power = K.value();
  if (abs(Power) >= Bias<T>) [[unlikely]] {
    auto Half = Whole<T>::nearest(Power, 0.5);
    auto Rest = Whole<T>::nearest(Power - Half.value());
    Result = X * Half.twoToThe() * Rest.twoToThe();
    Result = Power > 2 * (Bias<T> - 2) ? Infinity<T> : Result;
    Result = Power < -2 * (Bias<T> - 2) ? 0 : Result;
  }
  return Result;
}

/// k, and either r or a function of it.
template <typename T> struct ExpParts {
  Whole<T> K;
  Pair<T> Rest;
};

template <typename T> ExpParts<T> reduceByLn2(Pair<T> X) {
  using C = Constants<T>;
  auto K = Whole<T>::nearest(X.Hi, C::Log2E.Hi);
  return {K,
          {fma(K.value(), -C::Ln2.Hi, X.Hi), fma(K.value(), -C::Ln2.Lo, X.Lo)}};
}

/// k and e^r, which is not normalised.
template <typename T> ExpParts<T> expParts(Pair<T> X) {
  auto [K, R] = reduceByLn2(X);
  T Near = R.rounded();
  Pair<T> Linear = fastTwoSum(T(1), R);
  return {K,
          {Linear.Hi,
           fma(Near * Near, polynomial(Near, Constants<T>::Exp), Linear.Lo)}};
}

template <typename T> T exp(Pair<T> X) {
  auto [K, Power] = expParts(X);
  return scale(Power.rounded(), K);
}

/// With an exact argument, Horner's rule is just accurate enough.
template <typename T> T exp(T X) {
  using C = Constants<T>;
  auto K = Whole<T>::nearest(X, C::Log2E.Hi);
  T R = fma(K.value(), -C::Ln2.Lo, fma(K.value(), -C::Ln2.Hi, X));
  return scale(fma(fma(polynomial(R, C::Exp), R, 1), R, 1), K);
}

template <typename T> T exp2(T X) {
  return exp(normalise(Constants<T>::Ln2) * X);
}
template <typename T> T exp10(T X) { return exp(Constants<T>::Ln10 * X); }

/// Up to here e^x and its reciprocal are normal numbers.
template <typename T> constexpr T ExpLimit = IsDouble<T> ? 700 : 85;
/// From here on, 1 is lost beside e^x.
template <typename T> constexpr T ExpDominates = IsDouble<T> ? 40 : 20;

/// e^X - 1 = (2^k - 1) + 2^k (e^r - 1), normalised, for |X| <= ExpLimit.
template <typename T> Pair<T> expm1Pair(T X) {
  auto [K, Reduced] = reduceByLn2<T>({X});
  auto [R, Error] = normalise(Reduced);
  Pair<T> Small = multiplyAdd(R / 2, R, R);
  Small.Lo = fma(R * R * R, polynomial(R, Constants<T>::Expm1),
                 Small.Lo + fma(Error, R, Error));
  T Power = K.twoToThe();
  // This loses 2^k only where the result rounds to -1 or its neighbour.
  Pair<T> Large = fastTwoSum(Power, T(-1));
  Pair<T> Sum = fastTwoSum(Large.Hi, Power * Small.Hi);
  return fastTwoSum(Sum.Hi, fma(Power, Small.Lo, Sum.Lo + Large.Lo));
}

template <typename T> T expm1(T X) {
  T Result = copysign(expm1Pair(atLeast(X, -ExpDominates<T>)).Hi, X);
  if (X > ExpLimit<T>) [[unlikely]]
    Result = exp(X);
  return Result;
}

/// e^X / 2, which may be finite where e^X is not.
template <typename T> T halfOfExp(T X) {
  auto [K, Power] = expParts<T>({X});
  return scale(Power.rounded() / 2, K);
}

/// With m = e^x - 1, 2 sinh x = m + m / (m + 1), in which nothing cancels.
template <typename T> T sinh(T X) {
  T Size = abs(X);
  Pair<T> M = expm1Pair(Size), Ratio = M / fastTwoSum(T(1), M);
  Pair<T> Sum = fastTwoSum(M.Hi, Ratio);
  T Result = (Sum.Hi + (Sum.Lo + M.Lo)) / 2;
  if (Size > ExpLimit<T>) [[unlikely]]
    Result = halfOfExp(Size);
  return copysign(Result, X);
}

/// 2 cosh x = 2^k (e^r + 2^-2k / e^r).
template <typename T> T cosh(T X) {
  auto [K, Power] = expParts<T>({abs(X)});
  Power = normalise(Power);
  T Capped = atMost(K.value(), ExpDominates<T>);
  Pair<T> Lesser = Pair<T>{Whole<T>::nearest(Capped, -2).twoToThe()} / Power;
  Pair<T> Sum = fastTwoSum(Power.Hi, Lesser);
  return scale((Sum.Hi + (Sum.Lo + Power.Lo)) / 2, K);
}

/// With m = e^2x - 1, tanh x = m / (m + 2).
template <typename T> T tanh(T X) {
  Pair<T> M = expm1Pair(atMost(2 * abs(X), ExpDominates<T>));
  return copysign((M / (M + Pair<T>{2})).rounded(), X);
}

} // namespace accel::math

#endif
