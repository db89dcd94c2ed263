// Closed-form Black-Scholes prices of European calls and puts for a book of options.

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct option {
  double spot, strike, years, volatility;
};

static double normal_cdf(double x) { return 0.5 * erfc(-x / sqrt(2.0)); }

static void price(const struct option *o, double rate, double *call,
                  double *put) {
  double spread = o->volatility * sqrt(o->years);
  double d1 = (log(o->spot / o->strike) +
               (rate + 0.5 * pow(o->volatility, 2)) * o->years) /
              spread;
  double d2 = d1 - spread;
  double discounted = o->strike * exp(-rate * o->years);
  *call = o->spot * normal_cdf(d1) - discounted * normal_cdf(d2);
  *put = discounted * normal_cdf(-d2) - o->spot * normal_cdf(-d1);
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
#pragma accel
#pragma omp parallel for simd
  for (size_t i = 0; i < n; i++)
    price(&book[i], rate, &call_prices[i], &put_prices[i]);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("calls", call_prices, n);
  report("puts", put_prices, n);
  free(book);
  free(call_prices);
  free(put_prices);
  return 0;
}
