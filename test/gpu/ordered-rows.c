// A sum that keeps its order gets a lane for each row, in a kernel of its own.
// RUN: %compare -O1
// RUN: FileCheck %s --implicit-check-not='threads share' < %t.plan

#include "Inputs/data.h"

// CHECK: summary r in tiles of 128, on 128 threads; c in tiles of 32
// CHECK: summary r, c in tiles of
static void normalize(int m, int n, float x[m][n], float *means) {
#pragma accel
  for (int r = 0; r < m; r++) {
    float sum = 0, squares = 1;
    for (int c = 0; c < n; c++)
      sum += x[r][c] / 3;
    float mean = sum / n;
    for (int c = 0; c < n; c++)
      squares += (x[r][c] - mean) * (x[r][c] - mean);
    for (int c = 0; c < n; c++)
      x[r][c] = (x[r][c] - mean) / squares;
    means[r] = mean;
  }
}

int main(void) {
  static const int sizes[][2] = {{1, 1}, {33, 70}, {301, 129}};
  for (int s = 0; s < 3; s++) {
    const int m = sizes[s][0], n = sizes[s][1];
    void *x = FILLED(float, m *n), *means = FILLED(float, m);
    normalize(m, n, x, means);
    SHOW(float, x, m *n);
    SHOW(float, means, m);
  }
}
