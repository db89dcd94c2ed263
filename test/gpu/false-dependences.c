// A GPU gets more parallel loops from a copy of an input, or from a sum that is
// kept in its result.
// RUN: %compare -O1 --accel-tune=gpu.launch-cost=0
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

// CHECK-LABEL: target
// CHECK: summary i, j in tiles of 128×128
// CHECK: allocate global _old
static void triangular(int m, int n, float a[m][m], float b[m][n]) {
#pragma accel
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      for (int k = i + 1; k < m; k++)
        b[i][j] += a[k][i] * b[k][j];
      b[i][j] /= 3;
    }
}

// This one reads what it has written.
// CHECK-LABEL: target
// CHECK-NOT: _old
static void solve(int m, int n, unsigned a[m][m], unsigned b[m][n]) {
#pragma accel
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < i; k++)
        b[i][j] = b[i][j] * 3 - a[i][k] * b[k][j];
}

// CHECK-LABEL: target
// CHECK: for _pivots
static void crout(int n, double a[n][n]) {
#pragma accel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      double w = a[i][j];
      for (int k = 0; k < j; k++)
        w -= a[i][k] * a[k][j];
      a[i][j] = w / a[j][j];
    }
    for (int j = i; j < n; j++) {
      double w = a[i][j];
      for (int k = 0; k < i; k++)
        w -= a[i][k] * a[k][j];
      a[i][j] = w;
    }
  }
}

// Each sum's result is still needed, or is stored before the sum is read.
static void resultsInUse(int n, unsigned a[n][n], unsigned *x, unsigned *y) {
#pragma accel
  {
    for (int i = 0; i < n; i++) {
      unsigned w = 1;
      for (int j = 0; j <= i; j++)
        w = w * 3 - a[i][j] * x[j];
      x[i] = w;
    }
    for (int i = 0; i < n; i++) {
      unsigned w = 1;
      for (int j = 0; j < i; j++)
        w = w * 3 - a[i][j] * y[j];
      if (a[i][i] % 2)
        y[i] = 1, y[i] += w;
      else
        y[i] = w;
    }
  }
}

int main(void) {
  for (int m = 1; m < 100; m += 37) {
    const int n = m + 9;
    void *b = FILLED(float, m *n);
    triangular(m, n, FILLED(float, m *m), b);
    SHOW(float, b, m *n);
    solve(m, n, FILLED(unsigned, m *m), b = FILLED(unsigned, m *n));
    SHOW(unsigned, b, m *n);
    double (*a)[n] = FILLED(double, n *n);
    for (int i = 0; i < n; i++)
      a[i][i] += 10 * n;
    crout(n, a);
    SHOW(double, a, n *n);
    unsigned *x = FILLED(unsigned, 2 * n);
    resultsInUse(n, FILLED(unsigned, n *n), x, x + n);
    SHOW(unsigned, x, 2 * n);
  }
}
