// The short loops of a contraction are joined into the long ones of a product.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

// CHECK-LABEL: target
// CHECK: summary p·q·r, s in tiles of 128×128, {{.*}}; u·v in tiles of 16
// CHECK: let _joined{{[0-9]+}} = l * m
static void contract(int l, int m, int n, float a[l][m][n][m][n],
                     float b[m][n][n], float c[l][m][n][n]) {
#pragma accel
  for (int p = 0; p < l; p++)
    for (int q = 0; q < m; q++)
      for (int r = 0; r < n; r++)
        for (int s = 0; s < n; s++) {
          float sum = 1;
          for (int u = 0; u < m; u++)
            for (int v = 0; v < n; v++)
              sum += a[p][q][r][u][v] * b[u][v][s] / 3;
          c[p][q][r][s] = sum;
        }
}

// Rows with a gap after them, and a counter that is used as a value.
// CHECK-LABEL: target
// CHECK-NOT: _joined
static void apart(int m, int n, float a[m][n + 1][m][n], float b[m][n][n],
                  float c[m][n][n]) {
#pragma accel
  for (int p = 0; p < m; p++)
    for (int q = 0; q < n; q++)
      for (int s = 0; s < n; s++)
        for (int u = 0; u < m; u++)
          for (int v = 0; v < n; v++)
            c[p][q][s] += a[p][q][u][v] * b[u][v][s] + v;
}

int main(void) {
  static const int sizes[][3] = {{1, 1, 1}, {3, 5, 7}, {2, 3, 37}};
  for (int s = 0; s < 3; s++) {
    const int l = sizes[s][0], m = sizes[s][1], n = sizes[s][2];
    void *a = FILLED(float, (l + 1) * m * n * m * n);
    void *b = FILLED(float, m * n * n), *c = FILLED(float, l * m * n * n);
    contract(l, m, n, a, b, c);
    apart(m, n, a, b, c);
    SHOW(float, c, l * m * n * n);
  }
}
