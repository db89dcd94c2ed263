// Single-precision C += A B and C += A B^T on flat arrays whose padding must keep its values.
// tolerance: 1e-5

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void sgemm_nn(size_t m, size_t n, size_t k, const float *a, size_t lda,
                     const float *b, size_t ldb, float *c, size_t ldc) {
#pragma accel
#pragma omp parallel for
  for (size_t i = 0; i < m; i++)
    for (size_t p = 0; p < k; p++) {
      float aip = a[i * lda + p];
      for (size_t j = 0; j < n; j++)
        c[i * ldc + j] += aip * b[p * ldb + j];
    }
}

static void sgemm_nt(int m, int n, int k, const float *a, int lda,
                     const float *b, int ldb, float *c, int ldc) {
  int i, j, p;
#pragma accel
#pragma omp parallel for private(j, p)
  for (i = 0; i < m; i++)
    for (j = 0; j < n; j++)
      for (p = 0; p < k; p++)
        c[i * ldc + j] += a[i * lda + p] * b[j * ldb + p];
}

static double uniform(double lo, double hi) {
  static uint64_t state = 27930;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return lo + (hi - lo) * ((state >> 40) + 0.5) / (1 << 24);
}

static void report(const char *name, const float *v, size_t n) {
  for (size_t slice = 0; slice < 31; slice++) {
    double sum1 = 0, sum2 = 0;
    for (size_t i = slice; i < n; i += 31) {
      sum1 += fabs(v[i]) * (100 + i % 1009);
      sum2 += (2 * fabs(v[i]) + v[i]) * (20 + i * 37 % 127);
    }
    printf("%s sums %.17g %.17g\n", name, sum1, sum2);
  }
  printf("%s samples %.17g %.17g %.17g\n", name, v[n / 7], v[n / 2], v[n - 1]);
}

static float *random_matrix(int rows, int ld, double scale) {
  float *a = malloc(sizeof *a * rows * ld);
  for (int i = 0; i < rows * ld; i++)
    a[i] = (float)(scale * uniform(0.05, 1.0));
  return a;
}

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  int m = at_run_time(bench ? 900 : 139);
  int n = at_run_time(bench ? 950 : 157);
  int k = at_run_time(bench ? 750 : 75);
  int lda = k + 3, ldb = n + 5, ldbt = k + 1, ldc = n + 2;
  float *a = random_matrix(m, lda, 1), *b = random_matrix(k, ldb, 1);
  float *bt = random_matrix(n, ldbt, 1), *c = random_matrix(m, ldc, 10);

  double start = now();
  sgemm_nn(m, n, k, a, lda, b, ldb, c, ldc);
  sgemm_nt(m, n, k, a, lda, bt, ldbt, c, ldc);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("c", c, (size_t)m * ldc);
  free(a);
  free(b);
  free(bt);
  free(c);
  return 0;
}
