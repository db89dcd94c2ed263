// Propagates the 6x6 covariances of many tracks, P = F P F^T + Q, as a Kalman filter does.

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIM 6
typedef double matrix[DIM][DIM];

static void predict(size_t tracks, matrix *f, matrix *p, const double *noise) {
#pragma accel
#pragma omp parallel for
  for (size_t t = 0; t < tracks; t++) {
    double fp[DIM][DIM] = {{0}};
    for (int i = 0; i < DIM; i++)
      for (int k = 0; k < DIM; k++)
        for (int j = 0; j < DIM; j++)
          fp[i][j] += f[t][i][k] * p[t][k][j];
    for (int i = 0; i < DIM; i++)
      for (int j = 0; j <= i; j++) {
        double sum = i == j ? noise[i] : 0.0;
        for (int k = 0; k < DIM; k++)
          sum += fp[i][k] * f[t][j][k];
        p[t][i][j] = p[t][j][i] = sum;
      }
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
  for (int s = 0; s < steps; s++)
    predict(tracks, f, p, noise);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("p", (double *)p, tracks * DIM * DIM);
  free(f);
  free(p);
  return 0;
}
