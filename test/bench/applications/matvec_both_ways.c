// Landweber iteration for least squares, which multiplies by a dense matrix and by its transpose.

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define A(i, j) a[(size_t)(i) * cols + (j)]

static void landweber(int rows, int cols, int iterations, double omega,
                      const double *a, const double *b, double *x, double *r) {
#pragma accel
  for (int it = 0; it < iterations; it++) {
#pragma omp parallel for
    for (int i = 0; i < rows; i++) {
      r[i] = b[i];
      for (int j = 0; j < cols; j++)
        r[i] -= A(i, j) * x[j];
    }
#pragma omp parallel for reduction(+ : x[0 : cols])
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < cols; j++)
        x[j] += omega * A(i, j) * r[i];
  }
}

static double uniform(double lo, double hi) {
  static uint64_t state = 43768;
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

static double *random_vector(size_t n, double lo, double hi) {
  double *v = malloc(n * sizeof *v);
  for (size_t i = 0; i < n; i++)
    v[i] = uniform(lo, hi);
  return v;
}

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  int rows = at_run_time(bench ? 6000 : 779),
      cols = at_run_time(bench ? 4000 : 547);
  int iterations = at_run_time(bench ? 17 : 3);
  double *a = random_vector((size_t)rows * cols, -1, 1);
  double *b = random_vector(rows, -20, 20), *x = random_vector(cols, 0.5, 1.5);
  double *r = malloc(rows * sizeof *r);

  double start = now();
  landweber(rows, cols, iterations, 0.5 / rows, a, b, x, r);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("x", x, cols);
  report("r", r, rows);
  free(a);
  free(b);
  free(x);
  free(r);
  return 0;
}
