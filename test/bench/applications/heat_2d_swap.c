// Explicit heat diffusion on a plate, with two buffers swapped by the host under a data directive.

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IDX(i, j) ((i) * (nx + 2) + (j))

static void diffuse(int nx, int ny, double rate, const double *u,
                    double *next) {
#pragma accel
#pragma omp parallel for
  for (int i = 1; i <= ny; i++)
#pragma omp simd
    for (int j = 1; j <= nx; j++)
      next[IDX(i, j)] =
          u[IDX(i, j)] +
          rate * (u[IDX(i - 1, j)] + u[IDX(i + 1, j)] + u[IDX(i, j - 1)] +
                  u[IDX(i, j + 1)] - 4.0 * u[IDX(i, j)]);
}

static double uniform(double lo, double hi) {
  static uint64_t state = 67525;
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
  int nx = at_run_time(bench ? 3000 : 213),
      ny = at_run_time(bench ? 2500 : 167);
  int steps = at_run_time(bench ? 101 : 25);
  size_t cells = (size_t)(nx + 2) * (ny + 2);
  double *u = malloc(cells * sizeof *u), *next = malloc(cells * sizeof *next);
  int probe = IDX(ny / 3, nx / 2);

  for (size_t c = 0; c < cells; c++)
    u[c] = next[c] = uniform(10.0, 90.0);

  double start = now();
#pragma accel data map(tofrom : u[0 : cells], next[0 : cells])
  for (int step = 1; step <= steps; step++) {
    diffuse(nx, ny, 0.2, u, next);
    double *old = u;
    u = next;
    next = old;
    if (step % 10 == 0) {
#pragma accel update from(u[probe : 1])
      printf("step %d probe %.17g\n", step, u[probe]);
    }
  }
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("u", u, cells);
  free(u);
  free(next);
  return 0;
}
