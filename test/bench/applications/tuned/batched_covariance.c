// Covariance propagation with one track in each SIMD lane, and the loop over steps moved inside the
// loop over tracks so that memory is crossed once. The order of floating-point operations is kept.

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIM 6
typedef double matrix[DIM][DIM];

#define LANES 8
typedef double lanes __attribute__((vector_size(8 * LANES)));

static inline void step(lanes f[DIM][DIM], lanes p[DIM][DIM],
                        const double *noise) {
  lanes fp[DIM][DIM];
#pragma nounroll
  for (int top = 0; top < DIM; top += 3) {
    lanes sum[3][DIM] = {{{0}}};
#pragma unroll
    for (int k = 0; k < DIM; k++)
      for (int i = 0; i < 3; i++)
        for (int j = 0; j < DIM; j++)
          sum[i][j] += f[top + i][k] * p[k][j];
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < DIM; j++)
        fp[top + i][j] = sum[i][j];
  }
#pragma unroll
  for (int i = 0; i < DIM; i++)
#pragma unroll
    for (int j = 0; j <= i; j++) {
      lanes sum = (lanes){0} + (i == j ? noise[i] : 0.0);
      for (int k = 0; k < DIM; k++)
        sum += fp[i][k] * f[j][k];
      p[i][j] = p[j][i] = sum;
    }
}

static void predict(size_t tracks, int steps, matrix *f, matrix *p,
                    const double *noise) {
#pragma omp parallel for
  for (size_t t = 0; t < tracks; t += LANES) {
    lanes fs[DIM][DIM], ps[DIM][DIM];
    size_t last = tracks - t < LANES ? tracks - t - 1 : LANES - 1;
    for (int i = 0; i < DIM; i++)
      for (int j = 0; j < DIM; j++) {
        lanes a, b;
        for (size_t l = 0; l < LANES; l++) {
          a[l] = f[t + (l < last ? l : last)][i][j];
          b[l] = p[t + (l < last ? l : last)][i][j];
        }
        fs[i][j] = a;
        ps[i][j] = b;
      }
    for (int s = 0; s < steps; s++) {
      for (size_t line = 2 * s; line < 2 * s + 2 && line < DIM * DIM; line++) {
        __builtin_prefetch((char *)(f + t) + LANES * sizeof *f + 64 * line);
        __builtin_prefetch((char *)(p + t) + LANES * sizeof *p + 64 * line, 1);
      }
      step(fs, ps, noise);
    }
    for (size_t l = 0; l <= last; l++)
      for (int i = 0; i < DIM; i++)
        for (int j = 0; j < DIM; j++)
          p[t + l][i][j] = ps[i][j][l];
  }
}

static double uniform(double lo, double hi) {
  static uint64_t state = 35849;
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
  size_t tracks = at_run_time(bench ? 300000 : 1237);
  int steps = at_run_time(bench ? 24 : 3);
  matrix *f = malloc(tracks * sizeof *f), *p = malloc(tracks * sizeof *p);
  double noise[DIM];

  for (int i = 0; i < DIM; i++)
    noise[i] = uniform(0.1, 0.3);
  for (size_t t = 0; t < tracks; t++)
    for (int i = 0; i < DIM; i++)
      for (int j = 0; j < DIM; j++) {
        f[t][i][j] = uniform(0.01, 0.1) + (i == j ? 0.6 : 0.0);
        p[t][i][j] = p[t][j][i] = uniform(0.02, 0.2) + (i == j ? 1.0 : 0.0);
      }

  double start = now();
  predict(tracks, steps, f, p, noise);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("p", (double *)p, tracks * DIM * DIM);
  free(f);
  free(p);
  return 0;
}
