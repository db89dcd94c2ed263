// CSR product with the values and columns prefetched a few rows ahead, and a short loop that is not
// unrolled. The order of floating-point operations is kept.

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void spmv(int rows, int cols, const int *row_start, const int *col,
                 const double *val, const double *x, double *y) {
  (void)cols;
#pragma omp parallel for
  for (int i = 0; i < rows; i++) {
    long k = row_start[i], end = row_start[i + 1];
    double sum = 0.0;
    for (int line = 0; line < 3; line++)
      __builtin_prefetch(val + k + 384 + 8 * line);
    for (int line = 0; line < 2; line++)
      __builtin_prefetch(col + k + 384 + 16 * line);
#pragma nounroll
    for (; k < end; k++)
      sum += val[k] * x[col[k]];
    y[i] = sum + 0.5 * y[i];
  }
}

static double uniform(double lo, double hi) {
  static uint64_t state = 202148;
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
  int rows = at_run_time(bench ? 1000000 : 7013),
      cols = at_run_time(bench ? 900000 : 6247);
  int repeats = at_run_time(bench ? 28 : 3);
  int *row_start = malloc((rows + 1) * sizeof *row_start);

  row_start[0] = 0;
  for (int i = 0; i < rows; i++)
    row_start[i + 1] = row_start[i] + (int)(i % 499 == 17 ? uniform(200, 700)
                                                          : uniform(0, 30));

  int nonzeros = row_start[rows];
  int *col = malloc(nonzeros * sizeof *col);
  double *val = malloc(nonzeros * sizeof *val);
  double *x = malloc(cols * sizeof *x), *y = malloc(rows * sizeof *y);
  for (int i = 0; i < rows; i++) {
    for (int k = row_start[i]; k < row_start[i + 1]; k++) {
      col[k] = (i + (int)uniform(0, 5000)) % cols;
      val[k] = uniform(0.1, 1.0);
    }
    y[i] = uniform(1.0, 2.0);
  }
  for (int j = 0; j < cols; j++)
    x[j] = uniform(0.5, 1.5);

  double start = now();
  for (int r = 0; r < repeats; r++) {
    spmv(rows, cols, row_start, col, val, x, y);
    x[(r * 131 + 7) % cols] += 1.0;
  }
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("y", y, rows);
  free(row_start), free(col), free(val), free(x), free(y);
  return 0;
}
