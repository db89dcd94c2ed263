// The math library of kernels; docs/math.md describes it.
//
// The build compiles this to bitcode, which is the same for every target. It
// defines libm's `exp` as `accel_exp`, `expf` as `accel_expf`, and so on.
//
// A function computes its ordinary case without a branch, and mends rare cases
// under `[[unlikely]]`. SIMD lanes skip that unless one of them needs it.

#include "Arc.h"
#include "Exact.h"
#include "Special.h"

using namespace accel;

#define UNARY(NAME)                                                            \
  double accel_##NAME(double X) { return math::NAME(X); }                      \
  float accel_##NAME##f(float X) { return math::NAME(X); }

#define BINARY(NAME)                                                           \
  double accel_##NAME(double X, double Y) { return math::NAME(X, Y); }         \
  float accel_##NAME##f(float X, float Y) { return math::NAME(X, Y); }

#define WITH_INT(NAME)                                                         \
  double accel_##NAME(double X, int N) { return math::NAME(X, N); }            \
  float accel_##NAME##f(float X, int N) { return math::NAME(X, N); }

#define TO_INTEGER(NAME)                                                       \
  int64_t accel_##NAME(double X) { return math::NAME(X); }                     \
  int64_t accel_##NAME##f(float X) { return math::NAME(X); }

extern "C" {
UNARY(acos)
UNARY(acosh)
UNARY(asin)
UNARY(asinh)
UNARY(atan)
UNARY(atanh)
UNARY(cbrt)
UNARY(cos)
UNARY(cosh)
UNARY(erf)
UNARY(erfc)
UNARY(exp)
UNARY(exp10)
UNARY(exp2)
UNARY(expm1)
UNARY(log)
UNARY(log10)
UNARY(log1p)
UNARY(log2)
UNARY(logb)
UNARY(sin)
UNARY(sinh)
UNARY(tan)
UNARY(tanh)
UNARY(tgamma)
BINARY(atan2)
BINARY(fdim)
BINARY(fmod)
BINARY(hypot)
BINARY(nextafter)
BINARY(pow)
BINARY(remainder)
WITH_INT(ldexp)
WITH_INT(powi)
WITH_INT(scalbn)
TO_INTEGER(llrint)
TO_INTEGER(llround)
TO_INTEGER(lrint)
TO_INTEGER(lround)
}
