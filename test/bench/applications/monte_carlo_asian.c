// Prices an Asian call by Monte Carlo, drawing each path from a counter-based random generator.

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TWO_PI 6.283185307179586

// A number in (0, 1) that depends only on the path and the draw, by rounds of multiply and swap.
static inline double counter_uniform(uint32_t path, uint32_t draw) {
  uint32_t left = path, right = draw, key = 0x2545f491u;
  for (int r = 0; r < 7; r++) {
    uint64_t product = (uint64_t)(left ^ key) * 0xb5ad4ecdu;
    left = (uint32_t)(product >> 32) ^ right;
    right = (uint32_t)product;
    key += 0x9e3779b9u;
  }
  return (left + 0.5) / 4294967296.0;
}

static inline double counter_normal(uint32_t path, uint32_t step) {
  double radius = sqrt(-2.0 * log(counter_uniform(path, 2 * step)));
  return radius * cos(TWO_PI * counter_uniform(path, 2 * step + 1));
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
#pragma accel reduction(+ : sum, sum_squares, exercised)                       \
    reduction(max : largest)
#pragma omp parallel for simd reduction(+ : sum, sum_squares, exercised)       \
    reduction(max : largest)
  for (long p = 0; p < paths; p++) {
    double s = spot, total = 0.0;
    for (int t = 0; t < steps; t++) {
      s *= exp((rate - 0.5 * sigma * sigma) * dt +
               sigma * sqrt(dt) * counter_normal(p, t));
      total += s;
    }
    average[p] = total / steps;
    double payoff = exp(-rate) * fmax(average[p] - strike, 0.0);
    sum += payoff;
    sum_squares += payoff * payoff;
    exercised += payoff > 0.0;
    if (payoff > largest)
      largest = payoff;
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
