// Double-precision C = alpha A B + beta C with variable-length array parameters.

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void gemm(int m, int n, int k, double alpha, double a[m][k],
                 double b[k][n], double beta, double c[m][n]) {
#pragma accel
#pragma omp parallel for
  for (int i = 0; i < m; i++)
#pragma omp simd
    for (int j = 0; j < n; j++) {
      double sum = 0.0;
      for (int p = 0; p < k; p++)
        sum += a[i][p] * b[p][j];
      c[i][j] = alpha * sum + beta * c[i][j];
    }
}

static double uniform(double lo, double hi) {
  static uint64_t state = 20011;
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

static double *random_matrix(int rows, int cols) {
  double *a = malloc(sizeof *a * rows * cols);
  for (int i = 0; i < rows * cols; i++)
    a[i] = uniform(-0.5, 1.5);
  return a;
}

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  int m = at_run_time(bench ? 850 : 149);
  int n = at_run_time(bench ? 900 : 171);
  int k = at_run_time(bench ? 800 : 83);
  double *a = random_matrix(m, k), *b = random_matrix(k, n),
         *c = random_matrix(m, n);

  double start = now();
  gemm(m, n, k, 1.25, (double (*)[k])a, (double (*)[n])b, 0.75,
       (double (*)[n])c);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("c", c, (size_t)m * n);
  free(a);
  free(b);
  free(c);
  return 0;
}
