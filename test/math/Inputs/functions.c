// Runs each math function in a kernel, and compares it with the C library's
// `long double` version. Prints the largest error in ulps and a hash of all the
// results. Fails if an error is too large, or a special value is wrong.
//
//   functions [BATCHES [NAME]]   so many batches of arguments for each function
//   functions all [NAME]         every float, for the functions of one argument

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CLAMPED(y)                                                             \
  ((y) > -3000 && (y) < 3000 ? (int)(y) : (y) < 0 ? INT_MIN : INT_MAX)
#define SMALL(x) ((x) > -0x1p62 && (x) < 0x1p62 ? (x) : 0)

// A name, the error that it must stay under, a range where most of its work is,
// and a call. F(name) is that function in the type at hand, and `out` and
// `power` are for results.
#define FUNCTIONS(X, F)                                                        \
  X(exp, 1, 750, F(exp)(x))                                                    \
  X(exp2, 1, 1080, F(exp2)(x))                                                 \
  X(exp10, 1, 330, F(exp10)(x))                                                \
  X(expm1, 1, 720, F(expm1)(x))                                                \
  X(log, 1, 4, F(log)(x))                                                      \
  X(log2, 1, 4, F(log2)(x))                                                    \
  X(log10, 1, 4, F(log10)(x))                                                  \
  X(log1p, 1, 4, F(log1p)(x))                                                  \
  X(pow, 1, 4, F(pow)(x, y))                                                   \
  X(cbrt, 1, 8, F(cbrt)(x))                                                    \
  X(hypot, 1, 4, F(hypot)(x, y))                                               \
  X(sin, 1, 100, F(sin)(x))                                                    \
  X(cos, 1, 100, F(cos)(x))                                                    \
  X(tan, 1, 100, F(tan)(x))                                                    \
  X(sincos, 1, 100, (F(sincos)(x, &out[0], &out[1]), y < 0 ? out[0] : out[1])) \
  X(asin, 1, 1, F(asin)(x))                                                    \
  X(acos, 1, 1, F(acos)(x))                                                    \
  X(atan, 1, 4, F(atan)(x))                                                    \
  X(atan2, 1, 4, F(atan2)(x, y))                                               \
  X(sinh, 1, 720, F(sinh)(x))                                                  \
  X(cosh, 1, 720, F(cosh)(x))                                                  \
  X(tanh, 1, 20, F(tanh)(x))                                                   \
  X(asinh, 1, 4, F(asinh)(x))                                                  \
  X(acosh, 1, 4, F(acosh)(x))                                                  \
  X(atanh, 1, 1, F(atanh)(x))                                                  \
  X(erf, 1, 6, F(erf)(x))                                                      \
  X(erfc, 1, 28, F(erfc)(x))                                                   \
  X(tgamma, 3, 190, F(tgamma)(x))                                              \
  X(fdim, 0, 4, F(fdim)(x, y))                                                 \
  X(fmod, 0, 100, F(fmod)(x, y))                                               \
  X(remainder, 0, 100, F(remainder)(x, y))                                     \
  X(nextafter, 0, 4, F(nextafter)(x, y))                                       \
  X(ldexp, 0, 2200, F(ldexp)(x, CLAMPED(y)))                                   \
  X(scalbn, 0, 300, F(scalbn)(x, CLAMPED(y)))                                  \
  X(frexp, 0, 4, (out[0] = F(frexp)(x, &power), y < 0 ? out[0] : power))       \
  X(modf, 0, 100, (out[0] = F(modf)(x, &out[1]), y < 0 ? out[0] : out[1]))     \
  X(logb, 0, 4, F(logb)(x))                                                    \
  X(ilogb, 0, 4, F(ilogb)(x))                                                  \
  X(lrint, 0, 100, y < 0 ? F(lrint)(SMALL(x)) : F(llrint)(SMALL(x)))           \
  X(lround, 0, 100, y < 0 ? F(lround)(SMALL(x)) : F(llround)(SMALL(x)))        \
  X(powi, 0, 4, F(__builtin_powi)(x, CLAMPED(8 * y) % 4096))

#define ENUMERATOR(name, ...) Is_##name,
enum { FUNCTIONS(ENUMERATOR, ) FunctionCount };

#define DESCRIPTION(name, limit, range, ...) {#name, limit, range},
static const struct {
  const char *name;
  /// With 0, the result must be the C library's in the same type.
  double limit, range;
} Functions[] = {FUNCTIONS(DESCRIPTION, )};

#define CASE(name, limit, range, ...)                                          \
  case Is_##name:                                                              \
    return __VA_ARGS__;
#define DEFINE_CALL(name, T, F)                                                \
  static T name(int which, T x, T y) {                                         \
    T out[2];                                                                  \
    int power;                                                                 \
    switch (which) {                                                           \
      FUNCTIONS(CASE, F)                                                       \
    default:                                                                   \
      return 0;                                                                \
    }                                                                          \
  }
#define IN_FLOAT(name) name##f
#define IN_DOUBLE(name) name
#define IN_LONG(name) name##l
DEFINE_CALL(callFloat, float, IN_FLOAT)
DEFINE_CALL(callDouble, double, IN_DOUBLE)
DEFINE_CALL(callLong, long double, IN_LONG)

// An odd size leaves some lanes idle.
enum { Batch = 4099 };
static double xs[Batch], ys[Batch], results[Batch];

static void runKernel(int which, bool wide) {
  if (wide) {
#pragma accel
    for (int i = 0; i < Batch; i++)
      results[i] = callDouble(which, xs[i], ys[i]);
  } else {
#pragma accel
    for (int i = 0; i < Batch; i++)
      results[i] = callFloat(which, xs[i], ys[i]);
  }
}

static uint64_t state;

static uint64_t randomBits(void) {
  uint64_t z = state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

static int below(int end) { return (int)(randomBits() % end); }
/// Between -1 and 1.
static double spread(void) { return (double)(int64_t)randomBits() * 0x1p-63; }

static double fromBits(uint64_t bits, bool wide) {
  union {
    uint64_t bits;
    double real;
  } large = {bits};
  union {
    uint32_t bits;
    float real;
  } small = {bits};
  return wide ? large.real : small.real;
}

static double argument(double range, bool wide) {
  switch (below(10)) {
  case 0:
    return fromBits(randomBits(), wide);
  case 1:
    return ldexp(spread(), below(140) - 70);
  case 2:
    return (below(2) ? 1 : -1) + ldexp(spread(), -below(54));
  case 3:
    return (below(401) - 200) / (double)(1 << below(3));
  case 4:
    return ldexp(1 + below(3), wide ? below(2100) - 1075 : below(280) - 150);
  case 5:
    return (double)((randomBits() >> (20 + below(44))) * M_PI_2l);
  case 6:
  case 7:
    return ldexp(spread() * range, -below(11));
  default:
    return spread() * range;
  }
}

static double near(double x) { return x + ldexp(x * spread(), -below(12)); }

/// The first batch pairs each special value with each other. Later ones also
/// search around the worst arguments so far.
static void chooseArguments(int which, bool wide, bool first, double worstX,
                            double worstY) {
  const double specials[] = {
      0, 0.5, 1, 2, 3, 10, 27, 1000, 1e22, INFINITY, NAN,
      wide ? DBL_TRUE_MIN : FLT_TRUE_MIN, wide ? DBL_MIN : FLT_MIN,
      wide ? DBL_MAX : FLT_MAX, wide ? 0x1p53 - 1 : 0x1p24 - 1,
      // The nearest of all to a multiple of pi / 2, and the nearest small one.
      wide ? 0x1.6ac5b262ca1ffp849 : 0x1.f37c8ap95,
      wide ? 0x1.6c6cbc45dc8dep5 : 0x1.f9cbe2p7};
  enum { Signed = 2 * sizeof specials / sizeof *specials };
  for (int i = 0; i < Batch; i++) {
    double x = argument(Functions[which].range, wide);
    double y = argument(Functions[which].range, wide);
    if (first && i < Signed * Signed) {
      x = specials[i % Signed / 2] * (i % 2 ? -1 : 1);
      y = specials[i / Signed / 2] * (i / Signed % 2 ? -1 : 1);
    } else if (!first && i % 3 == 0) {
      x = near(worstX);
      y = near(worstY);
    } else if (which == Is_pow && i % 2) {
      // Results all over the range, where an error in the logarithm counts most.
      x = fabs(x);
      y = spread() * (wide ? 1080 : 152) / log2(x);
    } else if (i % 4 == 0) {
      y = x * ldexp(spread(), below(8) - 4);
    }
    xs[i] = wide ? x : (float)x;
    ys[i] = wide ? y : (float)y;
  }
}

/// In ulps. It is infinite for a wrong sign or special value, and if
/// \p strict also for any miss of a representable result.
static double errorOf(double result, long double truth, bool wide,
                      bool strict) {
  double nearest = wide ? (double)truth : (float)truth;
  if (isnan(truth) || isnan(result))
    return isnan(truth) && isnan(result) ? 0 : INFINITY;
  if (!signbit(result) != !signbit(nearest))
    return INFINITY;
  if ((nearest == truth && (strict || truth == 0)) ||
      (isinf(nearest) && result == nearest))
    return result == nearest ? 0 : INFINITY;
  // Most are rounded correctly, and not worth measuring.
  if (result == nearest)
    return nearest == truth ? 0 : 0.5;
  int exponent = ilogbl(truth), least = (wide ? DBL_MIN_EXP : FLT_MIN_EXP) - 1;
  int digits = wide ? DBL_MANT_DIG : FLT_MANT_DIG;
  return (double)ldexpl(fabsl(result - truth),
                        digits - 1 - (exponent < least ? least : exponent));
}

static long double truthOf(int which, bool wide, double x, double y) {
  // glibc's `remainder` of doubles can return the wrong zero.
  if (which == Is_remainder)
    return callLong(which, x, y);
  if (Functions[which].limit == 0)
    return wide ? callDouble(which, x, y)
                : callFloat(which, (float)x, (float)y);
  return wide ? callLong(which, x, y) : callDouble(which, x, y);
}

static bool check(int which, bool wide, long batches, bool everyFloat) {
  double worst = 0, worstX = 0, worstY = 0, limit = Functions[which].limit;
  uint64_t hash = 0;
  state = which;
  for (long batch = 0; batch < batches; batch++) {
    if (!everyFloat)
      chooseArguments(which, wide, batch == 0, worstX, worstY);
    for (int i = 0; everyFloat && i < Batch; i++)
      xs[i] = fromBits(batch * Batch + i, false);
    runKernel(which, wide);
    for (int i = 0; i < Batch; i++) {
      long double truth = truthOf(which, wide, xs[i], ys[i]);
      double error = errorOf(results[i], truth, wide, limit <= 1);
      if (error > worst) {
        worst = error;
        worstX = xs[i];
        worstY = ys[i];
      }
      uint64_t bits = 0;
      if (!isnan(results[i]))
        memcpy(&bits, &results[i], sizeof bits);
      hash = (hash ^ hash >> 29 ^ bits) * 0x9e3779b97f4a7c15;
    }
  }
  const char *name = Functions[which].name, *type = wide ? "double" : "float";
  printf("%-9s %-6s %.3f %016llx\n", name, type, worst,
         (unsigned long long)hash);
  bool passes = worst < limit || worst == 0;
  if (!passes)
    fprintf(stderr, "%s errs by %g ulps in %s, at %a, %a\n", name, worst, type,
            worstX, worstY);
  return passes;
}

int main(int argc, char **argv) {
  bool everyFloat = argc > 1 && strcmp(argv[1], "all") == 0, passes = true;
  long batches = everyFloat ? UINT32_MAX / Batch + 1
                 : argc > 1 ? strtol(argv[1], NULL, 10)
                            : 1;
  for (int which = 0; which < FunctionCount; which++) {
    if (argc > 2 && strcmp(argv[2], Functions[which].name) != 0)
      continue;
    bool isUnary = which != Is_pow && which != Is_hypot && which != Is_atan2 &&
                   which != Is_sincos && Functions[which].limit > 0;
    if (!everyFloat || isUnary)
      passes &= check(which, false, batches, everyFloat);
    if (!everyFloat)
      passes &= check(which, true, batches, false);
  }
  return !passes;
}
