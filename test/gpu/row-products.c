// A product in the work of each row gets a kernel and tiles of its own, unless
// there is no room for the rows between the kernels.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan
// RUN: %compare -O1 --accel-tune=gpu.scratch-bytes=10000

#include "Inputs/data.h"

// CHECK-LABEL: target
// CHECK: summary r, p in tiles of 128×128
// CHECK: candidate legal {{.*}} <= 1073741824 preferred
// CHECK-NEXT: allocate global {{.*}}row
static void rotate(int m, int n, float a[m][n], const float c[n][n]) {
#pragma accel
  for (int r = 0; r < m; r++) {
    float row[n];
    for (int p = 0; p < n; p++) {
      row[p] = 0;
      for (int s = 0; s < n; s++)
        row[p] += a[r][s] * c[s][p];
    }
    for (int p = 0; p < n; p++)
      a[r][p] = row[p] / 3;
  }
}

// A cell with a long loop is work enough for a launch for each diagonal.
// CHECK-LABEL: target
// CHECK-NOT: by diagonals
// CHECK: summary i in tiles of
// CHECK-NOT: by diagonals
static void chains(int n, unsigned t[n][n]) {
#pragma accel
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 1; j < n; j++) {
      unsigned cost = t[i][j];
      for (int k = i; k < j; k++)
        cost = cost * 3 + t[i][k] - t[k + 1][j];
      t[i][j] = cost;
    }
}

int main(void) {
  for (int m = 1; m < 100; m += 35) {
    const int n = 76 - m;
    void *a = FILLED(float, m *n);
    rotate(m, n, a, FILLED(float, n *n));
    SHOW(float, a, m *n);
    chains(m, a = FILLED(unsigned, m *m));
    SHOW(unsigned, a, m *m);
  }
}
