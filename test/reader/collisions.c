// Iterations that meet fail their test, and the original code runs.
// RUN: env ACCEL_STRICT=0 ACCEL_LOG=1 %compare -O2 2>&1 | FileCheck %s --implicit-check-not='ran on cpu' --implicit-check-not='ran on emu'
// RUN: env ACCEL_DEVICE=cpu %t large 2>&1 | FileCheck %s --check-prefix=ONCE --implicit-check-not=warning

#include "../extract/Inputs/cases.h"

// CHECK: ran on host: its iterations may depend on each other through 'y'
// ONCE: warning: this region keeps running as the original code: its iterations may depend on each other through 'y'
static int scatter(int n, double *y, const int *to) {
#pragma accel
  for (int i = 0; i < n; i++)
    y[to[i]] = y[to[i]] / 2 + i;
  return 0;
}

// CHECK: ran on host: what it writes through 'y' may overlap what it uses through 'x'
static int gather(int n, double *y, const double *x, const int *at) {
#pragma accel
  for (int i = 0; i < n; i++)
    y[i] = x[at[i]] + 1;
  return 0;
}

// CHECK: ran on host: its iterations may depend on each other through 'a'
static int twice(int n, int **a) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] = a[i][j] * 3 + i;
  return 0;
}

// CHECK: ran on host: what it writes through 'a' may overlap what it uses through 'n'
static int ownBound(const int *n, int **a) {
#pragma accel
  for (int i = 0; i < *n; i++)
    a[i & 1][i] = 9;
  return 0;
}

// CHECK: ran on host: its iterations may depend on each other through 'row'
static int halfFilled(int n, int filled, int used, int **a) {
  int row[64] = {0};
#pragma accel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < filled; j++)
      row[j] = a[i & 1][i] + j;
    for (int j = 0; j < used; j++)
      a[i & 1][i] += row[j]++;
  }
  return 0;
}

// An element that the host has chosen is still a part of its array.
// CHECK: ran on host: its iterations may depend on each other through 't'
static int chosen(int n, int which, int **a) {
  int t[2] = {0};
#pragma accel
  for (int i = 0; i < n; i++) {
    t[0] = i;
    a[i & 1][i] = t[which];
  }
  return 0;
}

// A scan must not follow an index that the loop has yet to write, or must
// survive it.
// CHECK: ran on host: what it writes through 'set' may overlap what it uses through 'get'
// CHECK: ran on host: it may write what decides its addresses
static int relay(int n, int *set, const int *get, const int *at, double **a) {
  for (int i = 0; i < n; i++)
    set[i] = 1 << 30;
#pragma accel
  for (int i = 0; i < n; i++) {
    set[i] = i & 1;
    a[0][i & 255] += a[get[at[i & 255] * (i > 100)]][300];
  }
  return 0;
}

// The loop sets its own end, past which the rows are null.
// CHECK: ran on host: it may write what decides its addresses
static int ownEnd(int n, int **stop, double **y) {
#pragma accel
  for (int i = 0; i < n; i++) {
    if (stop[i][0])
      break;
    y[i][0] = i;
    stop[i + 1][0] = i >= 1;
  }
  return 0;
}

int main(int argc, char **argv) {
  if (argc > 1) {
    enum { N = 1 << 20 };
    int *to = calloc(N, sizeof *to);
    for (int run = 0; run < 200; run++)
      scatter(N, Y, to);
    free(to);
    return 0;
  }
  CASE(scatter(102, Y, A));
  CASE(gather(200, X, X, A));
  CASE(twice(3, (int *[]){A, A + 10, A + 2}));
  CASE(ownBound(A + 2, (int *[]){A, A}));
  CASE(halfFilled(90, 10 + A[0], 11 + A[0], (int *[]){A, A}));
  CASE(chosen(90, 1 + A[0], (int *[]){A, A}));
  CASE(relay(200, B, B, A, (double *[]){X, Y}));
  // With so many iterations, workers share the scan.
  static int Links[1 << 20];
  CASE(relay((1 << 20) - 1, Links + 1, Links, A, (double *[]){X, Y}));
  CASE(ownEnd(90, (int *[91]){C, C + 7, C + 14}, (double *[90]){X, Y}));
}
