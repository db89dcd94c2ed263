// Conjugate gradients on a sparse diffusion matrix that stays on the device for the whole solve.
// tolerance: 1e-8

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  int n, nnz, *start, *col;
  double *val;
} csr;

static void multiply(const csr *a, const double *x, double *y) {
#pragma accel map(to : a->col[0 : a->nnz], a->val[0 : a->nnz], x[0 : a->n])
#pragma omp parallel for
  for (int i = 0; i < a->n; i++) {
    y[i] = 0.0;
    for (int k = a->start[i]; k < a->start[i + 1]; k++)
      y[i] += a->val[k] * x[a->col[k]];
  }
}

static double dot(int n, const double *x, const double *y) {
  double sum = 0.0;
#pragma accel reduction(+ : sum)
#pragma omp parallel for simd reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

static void axpby(int n, double a, const double *x, double b, double *y) {
#pragma accel
#pragma omp parallel for simd
  for (int i = 0; i < n; i++)
    y[i] = a * x[i] + b * y[i];
}

// Improves the guess in x; r holds the right-hand side on entry and is used up.
static int solve(const csr *a, double *r, double *x) {
  int n = a->n, iterations = 0;
  double *p = calloc(n, sizeof *p), *q = malloc(n * sizeof *q);
#pragma accel data map(to : r[0 : n], p[0 : n]) map(alloc : q[0 : n])          \
    map(tofrom : x[0 : n])
  {
    multiply(a, x, q);
    axpby(n, -1.0, q, 1.0, r);
    double rr = dot(n, r, r), goal = 1e-14 * rr, beta = 0.0;
    for (; rr > goal && iterations < 500; iterations++) {
      axpby(n, 1.0, r, beta, p);
      multiply(a, p, q);
      double alpha = rr / dot(n, p, q), previous = rr;
      axpby(n, alpha, p, 1.0, x);
      axpby(n, -alpha, q, 1.0, r);
      rr = dot(n, r, r);
      beta = rr / previous;
    }
  }
  free(p), free(q);
  return iterations;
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
  int side = at_run_time(bench ? 1500 : 67), n = side * (side + 4);
  csr a = {n, 0, calloc(n + 1, sizeof(int)), calloc(n, 5 * sizeof(int)),
           calloc(n, 5 * sizeof(double))};
  double *b = malloc(n * sizeof *b), *x = malloc(n * sizeof *x);

  for (int i = 0; i < n; i++) {
    int neighbour[5] = {i - side, i - 1, i, i + 1, i + side};
    for (int e = 0; e < 5; e++) {
      int j = neighbour[e];
      if (j < 0 || j >= n)
        continue;
      a.col[a.nnz] = j;
      a.val[a.nnz++] =
          j == i ? 4.0 + i % 13 / 40.0 : -0.8 - (i + j) % 17 / 90.0;
    }
    a.start[i + 1] = a.nnz;
    b[i] = 1.0 + i * 29 % 101 / 50.0;
    x[i] = 0.5 + i % 7 / 10.0;
  }

  double start = now();
#pragma accel enter data map(to : a.start[0 : n + 1], a.col[0 : a.nnz],        \
                             a.val[0 : a.nnz])
  printf("iterations %d\n", solve(&a, b, x));
#pragma accel exit data map(release : a.start[0 : n + 1], a.col[0 : a.nnz],    \
                            a.val[0 : a.nnz])
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("x", x, n);
  free(a.start), free(a.col), free(a.val), free(b), free(x);
  return 0;
}
