// One warp runs a tile of cheap cells, with two rows for each thread.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

// CHECK-LABEL: target
// CHECK: which run by diagonals, each on one warp
static void table(int m, int n, unsigned t[m][n]) {
#pragma accel
  for (int r = 1; r < m; r++)
    for (int c = 1; c < n; c++)
      t[r][c] += 3 * t[r - 1][c] - t[r][c - 1] * t[r - 1][c - 1];
}

// CHECK-LABEL: target
// CHECK: which run by diagonals, each on one warp
static void skewedTriangle(int n, unsigned t[n][n]) {
#pragma accel
  for (int r = 1; r < n; r++)
    for (int c = r; c < n - 1; c++)
      t[r][c] = 3 * t[r - 1][c + 1] + t[r][c - 1];
}

// CHECK-LABEL: target
// CHECK: which run by diagonals{{$}}
static void costly(int n, unsigned t[n][n]) {
#pragma accel
  for (int r = 1; r < n; r++)
    for (int c = 1; c < n; c++)
      t[r][c] = t[r - 1][c] / (t[r][c] | 1) + t[r][c - 1] % (r + c) +
                t[r][c] / (t[r][c - 1] | 1);
}

int main(void) {
  static const int sizes[][2] = {{2, 2}, {64, 65}, {131, 70}, {66, 193}};
  for (int s = 0; s < 4; s++) {
    const int m = sizes[s][0], n = sizes[s][1];
    void *t = FILLED(unsigned, m *n);
    table(m, n, t);
    SHOW(unsigned, t, m *n);
    skewedTriangle(n, t = FILLED(unsigned, n *n));
    costly(n, t);
    SHOW(unsigned, t, n *n);
  }
}
