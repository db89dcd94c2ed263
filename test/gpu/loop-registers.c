// A sum stays in a register during its loop, although other references of the
// kernel may reach the same element.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

// CHECK-LABEL: target
// CHECK: place c: private, 32 doubles for each thread, during the loop over k
static void covariance(int m, int n, double x[m][n], double c[n][n]) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) {
      c[i][j] = 0;
      for (int k = 0; k < m; k++)
        c[i][j] += x[k][i] * x[k][j];
      c[i][j] /= 7;
      c[j][i] = c[i][j];
    }
}

// CHECK-LABEL: target
// CHECK: place b: private, 1 double for each thread
static void triangular(int m, int n, double a[m][m], double b[m][n]) {
#pragma accel
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      for (int k = i + 1; k < m; k++)
        b[i][j] += a[k][i] * b[k][j];
      b[i][j] /= 3;
    }
}

// Here the loop reads its own sum when k is i.
// CHECK-LABEL: target
// CHECK-NOT: during the loop
static void aliased(int m, int n, unsigned b[m][n]) {
#pragma accel
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      for (int k = 0; k < m; k++)
        b[i][j] = b[i][j] * 3 + b[k][j];
}

int main(void) {
  static const int sizes[][2] = {{1, 3}, {37, 70}, {16, 129}};
  for (int s = 0; s < 3; s++) {
    const int m = sizes[s][0], n = sizes[s][1];
    void *c = FILLED(double, n *n), *b = FILLED(double, m *n);
    covariance(m, n, b, c);
    SHOW(double, c, n *n);
    triangular(m, n, FILLED(double, m *m), b);
    SHOW(double, b, m *n);
    aliased(m, n, b);
    SHOW(unsigned, b, m *n);
  }
}
