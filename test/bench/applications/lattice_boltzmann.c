// D2Q9 lattice Boltzmann flow on a periodic grid, with bounce-back at scattered solid cells.

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define Q 9
#define F(q, y, x) (((size_t)(q) * ny + (y)) * nx + (x))

static const int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const int cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const double weight[Q] = {4. / 9,  1. / 9,  1. / 9,  1. / 9, 1. / 9,
                                 1. / 36, 1. / 36, 1. / 36, 1. / 36};

static inline double equilibrium(int q, double rho, double ux, double uy) {
  double cu = cx[q] * ux + cy[q] * uy;
  return weight[q] * rho *
         (1.0 + 3.0 * cu + 4.5 * cu * cu - 1.5 * (ux * ux + uy * uy));
}

static void stream_and_collide(int nx, int ny, double omega, const char *solid,
                               const double *src, double *dst) {
#pragma accel
#pragma omp parallel for
  for (int y = 0; y < ny; y++)
#pragma omp simd
    for (int x = 0; x < nx; x++) {
      double f[Q], rho = 0, mx = 0, my = 0;
      for (int q = 0; q < Q; q++) {
        f[q] = src[F(q, (y - cy[q] + ny) % ny, (x - cx[q] + nx) % nx)];
        rho += f[q];
        mx += cx[q] * f[q];
        my += cy[q] * f[q];
      }
      for (int q = 0; q < Q; q++) {
        if (solid[y * nx + x])
          dst[F(q, y, x)] = f[opposite[q]];
        else
          dst[F(q, y, x)] =
              f[q] + omega * (equilibrium(q, rho, mx / rho, my / rho) - f[q]);
      }
    }
}

static double uniform(double lo, double hi) {
  static uint64_t state = 91282;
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
  int nx = at_run_time(bench ? 1100 : 109), ny = at_run_time(bench ? 900 : 75);
  int steps = at_run_time(bench ? 30 : 10);
  size_t cells = (size_t)nx * ny;
  double *f = malloc(Q * cells * sizeof *f), *g = malloc(Q * cells * sizeof *g);
  char *solid = malloc(cells);

  for (size_t c = 0; c < cells; c++) {
    double rho = uniform(0.95, 1.05), ux = uniform(0.02, 0.08),
           uy = uniform(-0.03, 0.03);
    solid[c] = uniform(0, 1) < 0.06;
    for (int q = 0; q < Q; q++)
      f[q * cells + c] = equilibrium(q, rho, ux, uy);
  }

  double start = now();
#pragma accel data map(tofrom : f[0 : Q * cells])                              \
    map(alloc : g[0 : Q * cells]) map(to : solid[0 : cells])
  for (int t = 0; t < steps; t += 2) {
    stream_and_collide(nx, ny, 1.3, solid, f, g);
    stream_and_collide(nx, ny, 1.3, solid, g, f);
  }
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("f", f, Q * cells);
  free(f);
  free(g);
  free(solid);
  return 0;
}
