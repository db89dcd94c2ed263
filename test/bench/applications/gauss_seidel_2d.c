// In-place over-relaxed Gauss-Seidel sweeps, forward then backward, for a Poisson problem.

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void relax(int rows, int cols, int sweeps, double omega,
                  double u[rows + 2][cols + 2], double f[rows + 2][cols + 2]) {
  int s, i, j;
  double target;
#pragma accel
  for (s = 1; s <= sweeps; s++) {
    for (i = 1; i <= rows; i++)
      for (j = 1; j <= cols; j++) {
        target = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] +
                         f[i][j]);
        u[i][j] += omega * (target - u[i][j]);
      }
    for (i = rows; i >= 1; i--)
      for (j = cols; j >= 1; j--) {
        target = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] +
                         f[i][j]);
        u[i][j] += omega * (target - u[i][j]);
      }
  }
  printf("counters %d %d\n", s, i);
}

static double uniform(double lo, double hi) {
  static uint64_t state = 83363;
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
  int rows = at_run_time(bench ? 2000 : 301),
      cols = at_run_time(bench ? 2200 : 277);
  size_t cells = (size_t)(rows + 2) * (cols + 2);
  double *u = malloc(cells * sizeof *u), *f = malloc(cells * sizeof *f);

  for (size_t c = 0; c < cells; c++) {
    u[c] = uniform(1.0, 5.0);
    f[c] = uniform(0.01, 0.2);
  }

  double start = now();
  relax(rows, cols, at_run_time(bench ? 12 : 3), 1.4, (void *)u, (void *)f);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("u", u, cells);
  free(u);
  free(f);
  return 0;
}
