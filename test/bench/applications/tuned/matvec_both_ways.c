// Landweber iteration with both products fused, so that each iteration reads the matrix from memory
// once: four rows are applied from the cache while the next four are read. Both sums are reordered.

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define A(i, j) a[(size_t)(i) * cols + (j)]

typedef double lanes __attribute__((vector_size(64), aligned(8), may_alias));

#define ROWS 4

static void landweber(int rows, int cols, int iterations, double omega,
                      const double *a, const double *b, double *x, double *r) {
#pragma omp parallel
  {
    int t = omp_get_thread_num(), threads = omp_get_num_threads();
    int lo = rows * t / threads, hi = rows * (t + 1) / threads;
    double *change = malloc(cols * sizeof *change);
    for (int it = 0; it < iterations; it++) {
      const double *old[ROWS], *new[ROWS];
      double scale[ROWS] = {0};
      for (int k = 0; k < ROWS; k++)
        old[k] = a;
      memset(change, 0, cols * sizeof *change);
      for (int top = lo; top < hi + ROWS; top += ROWS) {
        lanes sum[ROWS] = {{0}};
        long j = 0;
        for (int k = 0; k < ROWS; k++)
          new[k] = top + k < hi ? &A(top + k, 0) : old[k];
        for (; j + 8 <= cols; j += 8) {
          lanes moved = *(lanes *)(change + j);
          for (int k = 0; k < ROWS; k++) {
            __builtin_prefetch(new[k] + j + 96);
            sum[k] += *(const lanes *)(new[k] + j) * *(lanes *)(x + j);
            moved += scale[k] * *(const lanes *)(old[k] + j);
          }
          *(lanes *)(change + j) = moved;
        }
        for (int k = 0; k < ROWS; k++) {
          double dot = 0.0;
          for (int l = 0; l < 8; l++)
            dot += sum[k][l];
          for (long e = j; e < cols; e++) {
            dot += new[k][e] * x[e];
            change[e] += scale[k] * old[k][e];
          }
          scale[k] =
              top + k < hi ? omega * (r[top + k] = b[top + k] - dot) : 0.0;
          old[k] = new[k];
        }
      }
#pragma omp barrier
#pragma omp for ordered schedule(static, 1)
      for (int turn = 0; turn < threads; turn++)
#pragma omp ordered
        for (int j = 0; j < cols; j++)
          x[j] += change[j];
    }
    free(change);
  }
}

static double uniform(double lo, double hi) {
  static uint64_t state = 43768;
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

static double *random_vector(size_t n, double lo, double hi) {
  double *v = malloc(n * sizeof *v);
  for (size_t i = 0; i < n; i++)
    v[i] = uniform(lo, hi);
  return v;
}

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  int rows = at_run_time(bench ? 6000 : 779),
      cols = at_run_time(bench ? 4000 : 547);
  int iterations = at_run_time(bench ? 17 : 3);
  double *a = random_vector((size_t)rows * cols, -1, 1);
  double *b = random_vector(rows, -20, 20), *x = random_vector(cols, 0.5, 1.5);
  double *r = malloc(rows * sizeof *r);

  double start = now();
  landweber(rows, cols, iterations, 0.5 / rows, a, b, x, r);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("x", x, cols);
  report("r", r, rows);
  free(a);
  free(b);
  free(x);
  free(r);
  return 0;
}
