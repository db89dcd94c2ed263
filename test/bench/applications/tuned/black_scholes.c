// Black-Scholes prices with inlined SIMD logarithm, exponential and normal tail, each tail shared
// by call and put, and huge pages for the fresh outputs. The functions are good to about 1e-15, so
// the last bits differ.

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct option {
  double spot, strike, years, volatility;
};

#ifndef LANES
#define LANES 32
#endif
typedef double lanes
    __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef uint64_t bits __attribute__((vector_size(8 * LANES)));

#define INLINE __attribute__((always_inline)) static inline
#define ROUNDER 0x1.8p52
#define PICK(test, a, b)                                                       \
  (lanes)(((bits)(test) & (bits)(a)) | (~(bits)(test) & (bits)(b)))
#define POLYNOMIAL(c, x) polynomial(c, sizeof c / sizeof *c, x)
#pragma clang diagnostic ignored "-Wpsabi"

INLINE lanes polynomial(const double *c, int count, lanes x) {
  lanes sum = c[count - 1] * x + c[count - 2];
#pragma unroll
  for (int i = count - 3; i >= 0; i--)
    sum = sum * x + c[i];
  return sum;
}

// For x up to 700.
INLINE lanes exponential(lanes x) {
  static const double taylor[] = {
      1.0,
      1.0,
      0.5,
      0.16666666666666666,
      0.041666666666666664,
      0.008333333333333333,
      0.001388888888888889,
      0.0001984126984126984,
      2.48015873015873e-05,
      2.7557319223985893e-06,
      2.755731922398589e-07,
      2.505210838544172e-08,
      2.08767569878681e-09,
  };
  x = PICK(x < -700.0, (lanes){0} - 700.0, x);
  lanes shifted = x * 1.4426950408889634 + ROUNDER, k = shifted - ROUNDER;
  lanes r = x - k * 0x1.62e42feep-1 - k * 0x1.a39ef35793c76p-33;
  return (lanes)((bits)POLYNOMIAL(taylor, r) + ((bits)shifted << 52));
}

// For positive, normal x.
INLINE lanes logarithm(lanes x) {
  static const double series[] = {
      2.0,
      0.6666666666666666,
      0.4,
      0.2857142857142857,
      0.2222222222222222,
      0.18181818181818182,
      0.15384615384615385,
      0.13333333333333333,
      0.11764705882352941,
      0.10526315789473684,
  };
  bits biased = ((bits)x + (0x3ff0000000000000 - 0x3fe6a09e667f3bcd)) >> 52;
  lanes m = (lanes)((bits)x - ((biased - 1023) << 52)),
        s = (m - 1.0) / (m + 1.0);
  lanes k = (lanes)(biased | 0x4330000000000000) - (0x1p52 + 1023);
  return k * 0.6931471805599453 + s * POLYNOMIAL(series, s * s);
}

// Spares memory that has not been touched yet most of its page faults.
static void prefer_huge_pages(void *p, size_t bytes) {
#ifndef NO_HUGE_PAGES
  uintptr_t begin = ((uintptr_t)p + 4095) & -4096,
            end = ((uintptr_t)p + bytes) & -4096;
  if (begin < end)
    madvise((void *)begin, end - begin, MADV_HUGEPAGE);
#endif
}

// The distribution function at x and at -x, from a fit of exp(z^2) erfc(z) / t in t = 3 / (3 + z).
INLINE void normal_cdf(lanes x, lanes *at, lanes *opposite) {
  static const double fit[] = {
      0.35800230236278013,     0.29446481772329736,     0.19674278570135637,
      0.1034890872999723,      0.03984258709585153,     0.008942411544902022,
      -0.00040413887461445964, -0.0010113540164805406,  -0.00018276991832648037,
      9.225925989368258e-05,   3.585396503661779e-05,   -1.0132248500808553e-05,
      -5.824001456507706e-06,  1.581157010951036e-06,   9.228438457853372e-07,
      -3.289408117742217e-07,  -1.3748888250120217e-07, 7.290040571206191e-08,
      1.6785634215921164e-08,  -1.328370065796965e-08,  -1.2132659321650863e-09,
      1.3460521586239338e-09,
  };
  lanes z = __builtin_elementwise_abs(x) * 0.7071067811865476,
        t = 3.0 / (3.0 + z);
  lanes tail =
      0.5 * t * POLYNOMIAL(fit, 2.0 * t - 1.0) * exponential(-0.5 * x * x);
  *at = PICK(x < 0.0, tail, 1.0 - tail);
  *opposite = PICK(x < 0.0, 1.0 - tail, tail);
}

static void price(const struct option *o, double rate, double *call,
                  double *put) {
  double field[4][LANES];
  for (int l = 0; l < LANES; l++) {
    field[0][l] = o[l].spot, field[1][l] = o[l].strike;
    field[2][l] = o[l].years, field[3][l] = o[l].volatility;
  }
  for (int l = 0; l < LANES; l += 2)
    __builtin_prefetch(o + 2 * LANES + l);
  lanes spot = *(lanes *)field[0], strike = *(lanes *)field[1];
  lanes years = *(lanes *)field[2], volatility = *(lanes *)field[3];
  lanes spread = volatility * __builtin_elementwise_sqrt(years);
  lanes d1 = (logarithm(spot / strike) +
              (rate + 0.5 * volatility * volatility) * years) /
             spread;
  lanes discounted = strike * exponential(-rate * years), above1, below1,
        above2, below2;
  normal_cdf(d1, &above1, &below1);
  normal_cdf(d1 - spread, &above2, &below2);
  *(lanes *)call = spot * above1 - discounted * above2;
  *(lanes *)put = discounted * below2 - spot * below1;
}

// The book has at least LANES options; the last group overlaps the one before.
static void price_book(size_t n, const struct option *book, double rate,
                       double *calls, double *puts) {
  prefer_huge_pages(calls, n * sizeof *calls);
  prefer_huge_pages(puts, n * sizeof *puts);
#pragma omp parallel for
  for (size_t i = 0; i < n - LANES; i += LANES)
    price(book + i, rate, calls + i, puts + i);
  price(book + n - LANES, rate, calls + n - LANES, puts + n - LANES);
}

static double uniform(double lo, double hi) {
  static uint64_t state = 162553;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return lo + (hi - lo) * ((state >> 40) + 0.5) / (1 << 24);
}

static void report(const char *name, const double *v, size_t n) {
  for (size_t slice = 0; slice < 5; slice++) {
    double sum1 = 0, sum2 = 0;
    for (size_t i = slice; i < n; i += 5) {
      sum1 += fabs(v[i]) * (100 + i % 1009);
      sum2 += (2 * fabs(v[i]) + v[i]) * (20 + i * 37 % 127);
    }
    printf("%s sums %.17g %.17g\n", name, sum1, sum2);
  }
  printf("%s samples %.17g %.17g %.17g\n", name, v[n / 7], v[n / 2], v[n - 1]);
}

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  size_t n = at_run_time(bench ? 10000000 : 20011);
  struct option *book = malloc(n * sizeof *book);
  double *call_prices = malloc(n * sizeof *call_prices);
  double *put_prices = malloc(n * sizeof *put_prices);
  double rate = uniform(0.02, 0.04);

  for (size_t i = 0; i < n; i++) {
    book[i].spot = uniform(50.0, 150.0);
    book[i].strike = book[i].spot * uniform(0.8, 1.25);
    book[i].years = uniform(0.5, 3.0);
    book[i].volatility = uniform(0.15, 0.6);
  }

  double start = now();
  price_book(n, book, rate, call_prices, put_prices);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("calls", call_prices, n);
  report("puts", put_prices, n);
  free(book);
  free(call_prices);
  free(put_prices);
  return 0;
}
