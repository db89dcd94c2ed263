// Monte Carlo pricing with one path in each SIMD lane, the generator in 64-bit lanes, and inlined
// logarithm, cosine and exponential. The sums over paths are reordered, as the original allows; the
// last bits differ.

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TWO_PI 6.283185307179586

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

// Of an angle in whole turns.
INLINE void sine_and_cosine(lanes turns, lanes *sine, lanes *cosine) {
  static const double odd[] = {
      1.0,
      -0.16666666666666666,
      0.008333333333333333,
      -0.0001984126984126984,
      2.7557319223985893e-06,
      -2.505210838544172e-08,
      1.6059043836821613e-10,
      -7.647163731819816e-13,
  };
  static const double even[] = {
      1.0,
      -0.5,
      0.041666666666666664,
      -0.001388888888888889,
      2.48015873015873e-05,
      -2.755731922398589e-07,
      2.08767569878681e-09,
      -1.1470745597729725e-11,
      4.779477332387385e-14,
  };
  lanes shifted = turns * 4.0 + ROUNDER,
        r = (turns - 0.25 * (shifted - ROUNDER)) * TWO_PI;
  lanes s = r * POLYNOMIAL(odd, r * r), c = POLYNOMIAL(even, r * r);
  bits quarter = (bits)shifted;
  *sine = (lanes)((bits)PICK((quarter & 1) != 0, c, s) ^ (quarter >> 1 << 63));
  *cosine = (lanes)((bits)PICK((quarter & 1) != 0, s, c) ^
                    ((quarter + 1) >> 1 << 63));
}

// Numbers in (0, 1) that depend only on the path and the draw. High halves of lanes hold rubbish.
INLINE lanes counter_uniform(bits path, uint32_t draw) {
  bits left = path, right = (bits){0} + draw;
  uint32_t key = 0x2545f491u;
#pragma unroll
  for (int r = 0; r < 7; r++) {
    bits product = ((left ^ key) & 0xffffffff) * 0xb5ad4ecdu;
    left = (product >> 32) ^ right;
    right = product;
    key += 0x9e3779b9u;
  }
  return ((lanes)((left & 0xffffffff) | 0x4330000000000000) - (0x1p52 - 0.5)) *
         0x1p-32;
}

static void walk(long first, int steps, double spot, double drift,
                 double spread, double *totals) {
  lanes s = (lanes){0} + spot, total = {0}, sine, cosine;
  bits path;
  for (int l = 0; l < LANES; l++)
    path[l] = first + l;
  for (int t = 0; t < steps; t++) {
    lanes radius = __builtin_elementwise_sqrt(
        -2.0 * logarithm(counter_uniform(path, 2 * t)));
    sine_and_cosine(counter_uniform(path, 2 * t + 1), &sine, &cosine);
    s *= exponential(drift + spread * (radius * cosine));
    total += s;
  }
  *(lanes *)totals = total;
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
  long paths = at_run_time(bench ? 300000 : 5009), exercised = 0;
  int steps = at_run_time(bench ? 52 : 23);
  const double spot = 100.0, strike = 98.0, rate = 0.03, sigma = 0.25,
               dt = 1.0 / steps;
  double *average = malloc(paths * sizeof *average);
  double sum = 0.0, sum_squares = 0.0, largest = 0.0;

  double start = now();
#pragma omp parallel for reduction(+ : sum, sum_squares, exercised)            \
    reduction(max : largest)
  for (long first = 0; first < paths; first += LANES) {
    double totals[LANES];
    walk(first, steps, spot, (rate - 0.5 * sigma * sigma) * dt,
         sigma * sqrt(dt), totals);
    for (long p = first; p < first + LANES && p < paths; p++) {
      average[p] = totals[p - first] / steps;
      double payoff = exp(-rate) * fmax(average[p] - strike, 0.0);
      sum += payoff;
      sum_squares += payoff * payoff;
      exercised += payoff > 0.0;
      if (payoff > largest)
        largest = payoff;
    }
  }
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  double mean = sum / paths;
  printf("price %.17g error %.17g\n", mean,
         sqrt((sum_squares / paths - mean * mean) / paths));
  printf("exercised %ld largest %.17g\n", exercised, largest);
  report("average", average, paths);
  free(average);
  return 0;
}
