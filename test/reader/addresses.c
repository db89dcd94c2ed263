// Addresses that only the running program knows pass their test, and run in
// kernels.
// RUN: %compare -O2
// RUN: env DEVICES=cpu:3 %compare -O0

#include "../extract/Inputs/cases.h"

static int *rows[60];

static int gather(int n, double *y, const double *x, const int *at) {
#pragma accel
  for (int i = 0; i < n; i++)
    y[i] = x[at[at[i]]] - x[at[i] + 1];
  return 0;
}

static int scatter(int n, double *y, const double *x, const int *to) {
#pragma accel
  for (int i = 0; i < n; i++)
    y[to[i]] = x[i] + y[to[i]];
  return 0;
}

static int tally(int n, int *bins, const int *key) {
#pragma accel
  for (int i = 0; i < n; i++)
    bins[key[i]] += i;
  return 0;
}

static int product(int n, int **c, int **a) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * a[k][j];
  return 0;
}

// Each row depends on itself, so only the outer loop is parallel.
static int sweep(int n, int **a) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i][j] += a[i][j - 1];
  return 0;
}

static int ragged(int n, const int *length, int **a, double *y) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < length[i]; j++)
      y[i] += a[i][j];
  return 0;
}

static int either(int n, double *first, double *second) {
#pragma accel
  for (int i = 0; i < n; i++)
    (i % 3 ? first : second)[i] += i;
  return 0;
}

struct view {
  const double *data;
};

static int optional(int n, double *y, const struct view *w, const int *at) {
#pragma accel
  for (int i = 0; i < n; i++)
    y[i] = w ? w->data[at[i]] : y[i] + 1;
  return 0;
}

// The first rung's test fails where an output is an input.
static int axpy(int n, double *out, const double *x, const double *y) {
#pragma accel
  for (int i = 0; i < n; i++)
    out[i] = 2 * x[i] + y[i];
  return 0;
}

static int triangles(int n, int size, int **to, const int *from) {
#pragma accel
  for (int b = 0; b < n; b++)
    for (int t = 0; t < size; t++)
      for (int s = 0; s <= t; s++)
        to[0][(b * size + t) * size + s] += from[s];
  return 0;
}

// Rows interleave, so only the strides can tell that they are apart.
static int byColumns(int n, const long *stride, int **c, const int *a) {
#pragma accel
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      int sum = 0;
      for (long k = 0; k < n; k++)
        sum += a[a[k] + i + j];
      c[0][i * stride[0] + j * stride[1]] = sum;
    }
  return 0;
}

static int **inA(void) {
  for (int i = 0; i < 60; i++)
    rows[i] = (i < 30 ? A : B) + i * 7 % 30 * 40;
  return rows;
}

int main(void) {
  CASE(gather(900, Y, X, A));
  CASE(gather(0, NULL, NULL, NULL));
  CASE(scatter(101, Y, X, A));
  CASE(tally(3000, B, A));
  CASE(product(30, inA(), rows + 30));
  CASE(sweep(30, inA()));
  CASE(ragged(60, C, inA(), Y));
  CASE(either(500, X, Y));
  CASE(optional(500, Y, NULL, A));
  CASE(optional(500, Y, &(struct view){X}, A));
  CASE(axpy(700, X, X, Y));
  CASE(byColumns(30 + A[0], (long[]){1 + A[0], 30}, (int *[]){B}, A));
  CASE(triangles(9, 12, inA(), B));
}
