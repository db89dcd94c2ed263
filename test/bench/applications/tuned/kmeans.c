// K-means with one point in each SIMD lane, register tiles of 4 centres by 2 vectors, and labelling
// fused with the sums. Distances keep their order; the sums over points are reordered, as the
// original allows.

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LANES 16
#define CENTRES 4
typedef double lanes __attribute__((vector_size(8 * LANES), aligned(64)));
typedef int64_t indices __attribute__((vector_size(8 * LANES)));

static int lloyd_step(int n, int k, int dim, const double *points,
                      double *centres, int *label) {
  double *sum = calloc(k * dim, sizeof *sum);
  int *members = calloc(k, sizeof *members), moved = 0;

#pragma omp parallel for reduction(+ : moved, sum[0 : k * dim], members[0 : k])
  for (int top = 0; top < n; top += LANES) {
    const double *own = points + (size_t)top * dim;
    int last = n - top < LANES ? n - top - 1 : LANES - 1;
    lanes p[dim], best = (lanes){0} + HUGE_VAL;
    indices nearest = {0};
    for (int d = 0; d < dim; d++) {
      lanes v;
      for (int l = 0; l < LANES; l++)
        v[l] = own[(l < last ? l : last) * dim + d];
      p[d] = v;
      __builtin_prefetch(own + LANES * (dim + d));
      __builtin_prefetch(own + LANES * (dim + d) + 8);
    }
    for (int first = 0; first < k; first += CENTRES) {
      lanes d2[CENTRES] = {{0}};
      for (int d = 0; d < dim; d++) {
#pragma unroll
        for (int c = 0; c < CENTRES; c++) {
          lanes gap = p[d] - centres[(first + c < k ? first + c : 0) * dim + d];
          d2[c] += gap * gap;
        }
      }
#pragma unroll
      for (int c = 0; c < CENTRES; c++) {
        indices closer = d2[c] < best;
        best = (lanes)((closer & (indices)d2[c]) | (~closer & (indices)best));
        nearest = (closer & (first + c)) | (~closer & nearest);
      }
    }
    for (int l = 0; l <= last; l++) {
      int c = (int)nearest[l];
      moved += label[top + l] != c;
      label[top + l] = c;
      members[c]++;
#pragma clang loop vectorize(assume_safety) vectorize_width(4)                 \
    interleave_count(1) unroll(disable)
      for (int d = 0; d < dim; d++)
        sum[c * dim + d] += own[l * dim + d];
    }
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
