// In-place LU factorisation of a diagonally dominant matrix, then both triangular solves.

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void lu_factor(int n, double a[n][n]) {
  int i, j, k;
#pragma accel
  for (k = 0; k <= n - 2; k++)
#pragma omp parallel for private(j)
    for (i = k + 1; i <= n - 1; i++) {
      double factor = a[i][k] / a[k][k];
      a[i][k] = factor;
      for (j = k + 1; j <= n - 1; j++)
        a[i][j] -= factor * a[k][j];
    }
}

static void lu_solve(int n, double a[n][n], double x[n]) {
  int i, k;
#pragma accel
  {
    for (k = 0; k < n; k++)
      for (i = k + 1; i < n; i++)
        x[i] -= a[i][k] * x[k];
    for (k = n - 1; k >= 0; k--) {
      x[k] /= a[k][k];
      for (i = k - 1; i >= 0; i--)
        x[i] -= a[i][k] * x[k];
    }
  }
}

static double uniform(double lo, double hi) {
  static uint64_t state = 51687;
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
  int n = at_run_time(bench ? 1800 : 203);
  double (*a)[n] = malloc(n * sizeof *a);
  double *x = malloc(n * sizeof *x);

  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      a[i][j] = uniform(0.1, 1.0);
    a[i][i] += n;
    x[i] = n * uniform(1.0, 2.0);
  }

  double start = now();
  lu_factor(n, a);
  lu_solve(n, a, x);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("lu", (double *)a, (size_t)n * n);
  report("x", x, n);
  free(a);
  free(x);
  return 0;
}
