// Matrix products on packed panels of B, in register tiles of 8 rows by 3 vectors. The order of
// floating-point operations is kept.
// tolerance: 1e-5

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef float real;
typedef real lanes
    __attribute__((vector_size(64), aligned(sizeof(real)), may_alias));

#define LANES (int)(64 / sizeof(real))
#define SPAN (3 * LANES)
#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define EACH                                                                   \
  for (int r = 0; r < 8; r++)                                                  \
    for (int v = 0; v < 3; v++)

static inline void add_products(int k, const real *const row[8],
                                const real *panel, real tile[8][SPAN]) {
  lanes sum[8][3];
  EACH sum[r][v] = *(lanes *)&tile[r][LANES * v];
#pragma unroll 2
  for (long p = 0; p < k; p++)
    EACH sum[r][v] +=
        row[r][p] * *(const lanes *)(panel + SPAN * p + LANES * v);
  EACH *(lanes *)&tile[r][LANES * v] = sum[r][v];
}

static void sgemm(int m, int n, int k, const float *a, long lda, const float *b,
                  long down, long along, float *c, long ldc) {
#pragma omp parallel
  {
    real *panel = aligned_alloc(64, (size_t)k * SPAN * sizeof *panel);
    int held = -1;
    memset(panel, 0, (size_t)k * SPAN * sizeof *panel);
#pragma omp for collapse(2)
    for (int left = 0; left < n; left += SPAN)
      for (int top = 0; top < m; top += 8) {
        int rows = LEAST(8, m - top), cols = LEAST(SPAN, n - left);
        _Alignas(64) real tile[8][SPAN] = {{0}};
        const real *row[8];
        for (int p = 0; p < k && held != left; p++)
          for (int j = 0; j < cols; j++)
            panel[SPAN * p + j] = b[p * down + (left + j) * along];
        held = left;
        for (int i = 0; i < 8; i++)
          row[i] = a + (top + LEAST(i, rows - 1)) * lda;
        for (int i = 0; i < rows; i++)
          for (int j = 0; j < cols; j++)
            tile[i][j] = c[(top + i) * ldc + left + j];
        add_products(k, row, panel, tile);
        for (int i = 0; i < rows; i++)
          for (int j = 0; j < cols; j++)
            c[(top + i) * ldc + left + j] = tile[i][j];
      }
    free(panel);
  }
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
  sgemm(m, n, k, a, lda, b, ldb, 1, c, ldc);
  sgemm(m, n, k, a, lda, bt, 1, ldbt, c, ldc);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("c", c, (size_t)m * ldc);
  free(a);
  free(b);
  free(bt);
  free(c);
  return 0;
}
