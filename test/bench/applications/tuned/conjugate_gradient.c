// Conjugate gradients with seven passes over memory fused into three, and the matrix prefetched.
// The two dot products are reordered, as the original allows; all other operations keep their
// order.
// tolerance: 1e-8

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct {
  int n, nnz, *start, *col;
  double *val;
} csr;

// y = A x, and returns x . y.
static double multiply(const csr *a, const double *x, double *restrict y) {
  const int *start = a->start, *col = a->col;
  const double *val = a->val;
  double xy = 0.0;
#pragma omp parallel for reduction(+ : xy)
  for (int i = 0; i < a->n; i++) {
    double sum = 0.0;
    __builtin_prefetch(val + start[i] + 256);
    __builtin_prefetch(col + start[i] + 256);
#pragma nounroll
    for (long k = start[i]; k < start[i + 1]; k++)
      sum += val[k] * x[col[k]];
    y[i] = sum;
    xy += x[i] * sum;
  }
  return xy;
}

// r -= alpha q, and returns r . r.
static double residual(int n, double alpha, const double *q, double *r) {
  double rr = 0.0;
#pragma omp parallel for simd reduction(+ : rr)
  for (int i = 0; i < n; i++) {
    r[i] -= alpha * q[i];
    rr += r[i] * r[i];
  }
  return rr;
}

static void advance(int n, double alpha, double beta, const double *r,
                    double *p, double *x) {
#pragma omp parallel for simd
  for (int i = 0; i < n; i++) {
    x[i] += alpha * p[i];
    p[i] = r[i] + beta * p[i];
  }
}

// Spares memory that has not been touched yet most of its page faults.
static void prefer_huge_pages(void *p, size_t bytes) {
#ifndef NO_HUGE_PAGES
  uintptr_t begin = ((uintptr_t)p + 4095) & -4096,
            end = ((uintptr_t)p + bytes) & -4096;
  if (begin < end)
    madvise((void *)begin, end - begin, MADV_HUGEPAGE);
#endif
}

// Improves the guess in x; r holds the right-hand side on entry and is used up.
static int solve(const csr *a, double *r, double *x) {
  int n = a->n, iterations = 0;
  double *p = calloc(n, sizeof *p), *q = malloc(n * sizeof *q);
  prefer_huge_pages(p, n * sizeof *p);
  prefer_huge_pages(q, n * sizeof *q);
  multiply(a, x, q);
  double rr = residual(n, 1.0, q, r), goal = 1e-14 * rr;
  advance(n, 0.0, 0.0, r, p, x);
  for (; rr > goal && iterations < 500; iterations++) {
    double alpha = rr / multiply(a, p, q), previous = rr;
    rr = residual(n, alpha, q, r);
    advance(n, alpha, rr / previous, r, p, x);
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
  printf("iterations %d\n", solve(&a, b, x));
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("x", x, n);
  free(a.start), free(a.col), free(a.val), free(b), free(x);
  return 0;
}
