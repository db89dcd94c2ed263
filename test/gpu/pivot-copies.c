// Eliminations that need a copy of something for each pivot of a block.
// RUN: %compare -O1 --accel-tune=gpu.launch-cost=0 --accel-tune=gpu.pivots=16
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

// With negative cycles, the result shows which values of the pivot's row and
// column each element has seen.
// CHECK-LABEL: target
// CHECK: for _pivots
static void paths(int n, float d[n][n]) {
#pragma accel
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if ((d[i][k] + d[k][j]) / 2 - 1 < d[i][j])
          d[i][j] = (d[i][k] + d[k][j]) / 2 - 1;
}

// CHECK-LABEL: target
// CHECK: for _pivots
static void withFactor(int n, unsigned a[n][n]) {
#pragma accel
  for (int k = 0; k < n - 1; k++)
    for (int i = k + 1; i < n; i++) {
      const unsigned factor = a[i][k] ^ a[k][k];
      a[i][k] = factor + 1;
      for (int j = k + 1; j < n; j++)
        a[i][j] -= factor * a[k][j];
    }
}

// A sum that each pivot needs of its whole column leaves nothing to block.
// CHECK-LABEL: target
// CHECK-NOT: _pivots
static void withNorm(int m, int n, unsigned a[m][n], unsigned r[n][n]) {
#pragma accel
  for (int k = 0; k < n; k++) {
    unsigned norm = 0;
    for (int i = 0; i < m; i++)
      norm = norm * 3 + a[i][k];
    r[k][k] = norm;
    for (int j = k + 1; j < n; j++)
      for (int i = 0; i < m; i++)
        a[i][j] -= a[i][k] * r[k][k];
  }
}

int main(void) {
  for (int n = 1; n < 60; n += 16 + n / 2) {
    void *a = FILLED(float, n *n);
    paths(n, a);
    SHOW(float, a, n *n);
    withFactor(n, a = FILLED(unsigned, n *n));
    withNorm(n, n, a, FILLED(unsigned, n *n));
    SHOW(unsigned, a, n *n);
  }
}
