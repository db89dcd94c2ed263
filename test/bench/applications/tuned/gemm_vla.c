// Matrix product on packed panels of B, in register tiles of 8 rows by 3 vectors. The order of
// floating-point operations is kept.

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef double real;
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

static void gemm(int m, int n, int k, double alpha, double a[m][k],
                 double b[k][n], double beta, double c[m][n]) {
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
            panel[SPAN * p + j] = b[p][left + j];
        held = left;
        for (int i = 0; i < 8; i++)
          row[i] = a[top + LEAST(i, rows - 1)];
        add_products(k, row, panel, tile);
        for (int i = 0; i < rows; i++)
          for (int j = 0; j < cols; j++)
            c[top + i][left + j] =
                alpha * tile[i][j] + beta * c[top + i][left + j];
      }
    free(panel);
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
