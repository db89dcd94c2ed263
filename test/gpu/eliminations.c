// Eliminations run by blocks of pivots, with the bits of the original loops.
// RUN: %compare -O1 --accel-tune=gpu.launch-cost=0
// RUN: FileCheck %s < %t.plan
// RUN: %compare -O1 --accel-tune=gpu.launch-cost=0 --accel-tune=gpu.pivots=4 \
// RUN:   --accel-tune=gpu.team-trips=2

#include "Inputs/data.h"

// CHECK-LABEL: target
// CHECK: summary columns in tiles of 32, each through a block of pivots
// CHECK: place a: shared
// CHECK: summary rows in tiles of 32, each through a block of pivots
// CHECK: summary rows, columns in tiles of 128×128
// CHECK: for _pivots
static void rightLooking(int m, int n, float a[m][n]) {
#pragma accel
  for (int k = 0; k < m && k < n; k++) {
    for (int i = k + 1; i < m; i++)
      a[i][k] /= a[k][k];
    for (int i = k + 1; i < m; i++)
      for (int j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
  }
}

// The schedule brings k outward first.
// CHECK-LABEL: target
// CHECK: for _pivots
static void byRows(int n, double a[n][n]) {
#pragma accel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[k][j];
      a[i][j] /= a[j][j];
    }
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++)
        a[i][j] -= a[i][k] * a[k][j];
  }
}

// CHECK-LABEL: target
// CHECK: for _pivots
static void cholesky(int n, double a[n][n]) {
#pragma accel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[j][k];
      a[i][j] /= a[j][j];
    }
    for (int k = 0; k < i; k++)
      a[i][i] -= a[i][k] * a[i][k];
    a[i][i] = __builtin_sqrt(a[i][i]);
  }
}

// In a small tile, some rows have no even column to the left of the diagonal.
// CHECK-LABEL: target
// CHECK: for _pivots
static void evenColumns(int n, unsigned a[n][n]) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j += 2)
      for (int k = 0; k < j; k++)
        a[i][j] = a[i][j] * 3 - a[i][k] * a[j][k];
}

// The next pivot's row reads the rest, so this one must not be blocked.
// CHECK-LABEL: target
// CHECK-NOT: _pivots
static void lastColumn(int n, unsigned a[n][n]) {
#pragma accel
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++)
      for (int j = k + 1; j < n; j++)
        a[i][j] += a[i][k] * a[k][n - 1];
}

#define DOMINANT(TYPE, M, N)                                                   \
  ({                                                                           \
    TYPE(*matrix)[N] = FILLED(TYPE, (M) * (N));                                \
    for (int i = 0; i < (M) && i < (N); i++)                                   \
      matrix[i][i] += 10 * (N);                                                \
    (void *)matrix;                                                            \
  })

int main(void) {
  static const int sizes[][2] = {{1, 1}, {32, 33}, {70, 131}, {129, 45}};
  for (int s = 0; s < 4; s++) {
    const int m = sizes[s][0], n = sizes[s][1];
    void *a = DOMINANT(float, m, n);
    rightLooking(m, n, a);
    SHOW(float, a, m *n);
    byRows(n, a = DOMINANT(double, n, n));
    SHOW(double, a, n *n);
    cholesky(n, a = DOMINANT(double, n, n));
    SHOW(double, a, n *n);
    evenColumns(n, a = FILLED(unsigned, n *n));
    lastColumn(n, a);
    SHOW(unsigned, a, n *n);
  }
}
