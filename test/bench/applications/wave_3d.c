// Acoustic waves in a 3-D medium, fourth order in space, with sizes and fields kept in a struct.
// tolerance: 1e-5

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct grid {
  int nx, ny, nz;
  float dt;
  float *pressure, *rate, *speed;
};

#define AT(x, y, z) (((size_t)(z) * g->ny + (y)) * g->nx + (x))

static inline float ring(const struct grid *g, int x, int y, int z, int d) {
  const float *p = g->pressure;
  return p[AT(x - d, y, z)] + p[AT(x + d, y, z)] + p[AT(x, y - d, z)] +
         p[AT(x, y + d, z)] + p[AT(x, y, z - d)] + p[AT(x, y, z + d)];
}

static void propagate(struct grid *g, int steps) {
#pragma accel
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int z = 2; z < g->nz - 2; z++)
      for (int y = 2; y < g->ny - 2; y++)
#pragma omp simd
        for (int x = 2; x < g->nx - 2; x++) {
          size_t c = AT(x, y, z);
          float laplacian = (16.0f * ring(g, x, y, z, 1) - ring(g, x, y, z, 2) -
                             90.0f * g->pressure[c]) /
                            12.0f;
          g->rate[c] += g->dt * g->speed[c] * g->speed[c] * laplacian;
        }
#pragma omp parallel for
    for (int z = 2; z < g->nz - 2; z++)
      for (int y = 2; y < g->ny - 2; y++)
#pragma omp simd
        for (int x = 2; x < g->nx - 2; x++)
          g->pressure[AT(x, y, z)] += g->dt * g->rate[AT(x, y, z)];
  }
}

static double uniform(double lo, double hi) {
  static uint64_t state = 75444;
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

static float *random_field(size_t cells, double lo, double hi) {
  float *f = malloc(cells * sizeof *f);
  for (size_t c = 0; c < cells; c++)
    f[c] = (float)uniform(lo, hi);
  return f;
}

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  struct grid g = {.nx = at_run_time(bench ? 260 : 51),
                   .ny = at_run_time(bench ? 240 : 37),
                   .nz = at_run_time(bench ? 220 : 27),
                   .dt = 0.2f};
  size_t cells = (size_t)g.nx * g.ny * g.nz;
  g.pressure = random_field(cells, 1.0, 3.0);
  g.rate = random_field(cells, -0.5, 0.5);
  g.speed = random_field(cells, 0.8, 1.6);

  double start = now();
  propagate(&g, at_run_time(bench ? 30 : 9));
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("pressure", g.pressure, cells);
  free(g.pressure);
  free(g.rate);
  free(g.speed);
  return 0;
}
