// Blocked LU factorisation with packed panels and register tiles of 8 rows by 3 vectors; the
// triangular solves run along eight rows at a time. The order of floating-point operations is kept.

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef double lanes __attribute__((vector_size(64), aligned(8), may_alias));

#ifndef PANEL
#define PANEL 48
#endif
#define SPAN 24
#define LEAST(a, b) ((a) < (b) ? (a) : (b))

static inline void update_tile(double *c, long pitch, const double *lower,
                               const double *upper) {
  lanes sum[8][3];
#define EACH                                                                   \
  for (int r = 0; r < 8; r++)                                                  \
    for (int v = 0; v < 3; v++)
  EACH sum[r][v] = *(lanes *)(c + r * pitch + 8 * v);
  EACH __builtin_prefetch(c + r * pitch + SPAN + 8 * v + 7, 1);
#pragma unroll 2
  for (int k = 0; k < PANEL; k++)
    EACH sum[r][v] -=
        lower[8 * k + r] * *(const lanes *)(upper + SPAN * k + 8 * v);
  EACH *(lanes *)(c + r * pitch + 8 * v) = sum[r][v];
}

static void lu_factor(int n, double a[n][n]) {
  double *packed =
      aligned_alloc(64, (size_t)(n / SPAN + 1) * PANEL * SPAN * sizeof *packed);
#pragma omp parallel
  for (int base = 0; base < n; base += PANEL) {
    int end = LEAST(base + PANEL, n);
#pragma omp single
    for (int k = base; k < end; k++)
      for (int i = k + 1; i < end; i++) {
        double factor = a[i][k] /= a[k][k];
#pragma clang loop vectorize(assume_safety) vectorize_predicate(enable)        \
    interleave_count(1)
        for (int j = k + 1; j < end; j++)
          a[i][j] -= factor * a[k][j];
      }
#pragma omp for
    for (int left = end; left < n; left += SPAN) {
      double *upper = packed + (size_t)(left - end) * PANEL;
      size_t bytes = LEAST(SPAN, n - left) * sizeof(double);
      for (int i = 0; i < PANEL; i++) {
        memset(upper + SPAN * i, 0, SPAN * sizeof *upper);
        memcpy(upper + SPAN * i, &a[base + i][left], bytes);
      }
      for (int i = 0; i < PANEL; i++) {
        lanes row[3];
        memcpy(row, upper + SPAN * i, sizeof row);
        for (int k = 0; k < i; k++)
          for (int v = 0; v < 3; v++)
            row[v] -=
                a[base + i][base + k] * *(lanes *)(upper + SPAN * k + 8 * v);
        memcpy(upper + SPAN * i, row, sizeof row);
        memcpy(&a[base + i][left], upper + SPAN * i, bytes);
      }
    }
#pragma omp for schedule(guided)
    for (int top = end; top < n; top += 8) {
      _Alignas(64) double lower[PANEL][8];
      int rows = LEAST(8, n - top);
      for (int r = 0; r < 8; r++)
        for (int k = 0; k < PANEL; k++)
          lower[k][r] = a[top + LEAST(r, rows - 1)][base + k];
      for (int k = 0; k < PANEL; k++) {
        lanes factor = *(lanes *)lower[k] /= a[base + k][base + k];
        for (int j = k + 1; j < PANEL; j++)
          *(lanes *)lower[j] -= factor * a[base + k][base + j];
      }
      for (int r = 0; r < rows; r++)
        for (int k = 0; k < PANEL; k++)
          a[top + r][base + k] = lower[k][r];
      for (int left = end; left < n; left += SPAN) {
        const double *upper = packed + (size_t)(left - end) * PANEL;
        if (rows == 8 && left + SPAN <= n) {
          update_tile(&a[top][left], n, lower[0], upper);
          continue;
        }
        double edge[9][SPAN] = {{0}};
        size_t bytes = LEAST(SPAN, n - left) * sizeof(double);
        for (int r = 0; r < rows; r++)
          memcpy(edge[r], &a[top + r][left], bytes);
        update_tile((double *)edge, SPAN, lower[0], upper);
        for (int r = 0; r < rows; r++)
          memcpy(&a[top + r][left], edge[r], bytes);
      }
    }
  }
  free(packed);
}

// Indices count in the direction of the solve.
static inline void substitute(int way, int n, const double *a, double *x) {
#define A(i, k) a[way * ((long)(i) * n + (k))]
  for (int top = 0; top < n; top += 8) {
    int last = LEAST(8, n - top) - 1;
    double sum[8];
    for (int r = 0; r < 8; r++)
      sum[r] = x[way * (top + LEAST(r, last))];
    for (int k = 0; k < top; k++)
      for (int r = 0; r < 8; r++)
        sum[r] -= A(top + LEAST(r, last), k) * x[way * k];
    for (int i = top; i <= top + last; i++) {
      double s = sum[i - top];
      for (int k = top; k < i; k++)
        s -= A(i, k) * x[way * k];
      x[way * i] = way > 0 ? s : s / A(i, i);
    }
  }
}

static void lu_solve(int n, double a[n][n], double x[n]) {
  substitute(1, n, (double *)a, x);
  substitute(-1, n, (double *)a + (size_t)n * n - 1, x + n - 1);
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
