// Lloyd's k-means: label each point with its nearest centre, then move centres to the means.

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline double distance2(const double *a, const double *b, int dim) {
  double sum = 0.0;
  for (int d = 0; d < dim; d++)
    sum += (a[d] - b[d]) * (a[d] - b[d]);
  return sum;
}

static int lloyd_step(int n, int k, int dim, const double *points,
                      double *centres, int *label) {
  double *sum = calloc(k * dim, sizeof *sum);
  int *members = calloc(k, sizeof *members), moved = 0;

#pragma accel reduction(+ : moved)
#pragma omp parallel for reduction(+ : moved)
  for (int i = 0; i < n; i++) {
    int nearest = 0;
    double best = HUGE_VAL;
    for (int c = 0; c < k; c++) {
      double d2 = distance2(&points[i * dim], &centres[c * dim], dim);
      if (d2 < best) {
        best = d2;
        nearest = c;
      }
    }
    if (label[i] != nearest)
      moved++;
    label[i] = nearest;
  }

#pragma accel reduction(+ : sum[0 : k * dim], members[0 : k])
#pragma omp parallel for reduction(+ : sum[0 : k * dim], members[0 : k])
  for (int i = 0; i < n; i++) {
    members[label[i]]++;
    for (int d = 0; d < dim; d++)
      sum[label[i] * dim + d] += points[i * dim + d];
  }

  for (int c = 0; c < k; c++)
    for (int d = 0; d < dim && members[c] > 0; d++)
      centres[c * dim + d] = sum[c * dim + d] / members[c];
  free(sum);
  free(members);
  return moved;
}

static double uniform(double lo, double hi) {
  static uint64_t state = 154634;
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
  int n = at_run_time(bench ? 450000 : 5003), k = at_run_time(bench ? 40 : 11);
  int dim = at_run_time(bench ? 12 : 5),
      iterations = at_run_time(bench ? 8 : 5);
  double *points = malloc(sizeof *points * n * dim),
         *centres = malloc(sizeof *centres * k * dim);
  int *label = calloc(n, sizeof *label);
  uint32_t hash = 0;

  for (int i = 0; i < n * dim; i++)
    points[i] = uniform(1.0, 4.0) + (i / dim % k) * (i % dim + 2) % 5;
  memcpy(centres, points, sizeof *centres * k * dim);

  double start = now();
#pragma accel data map(to : points[0 : n * dim]) map(tofrom : label[0 : n])
  for (int it = 0; it < iterations; it++)
    printf("moved %d\n", lloyd_step(n, k, dim, points, centres, label));
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  for (int i = 0; i < n; i++)
    hash = (hash + label[i] + 1) * 2654435761u;
  printf("labels %u %u\n", hash >> 16, hash & 0xffff);
  report("centres", centres, (size_t)k * dim);
  free(points);
  free(centres);
  free(label);
  return 0;
}
