// Several steps of a stencil run in each launch, with the bits of the original.
// RUN: %compare -O1 --accel-tune=gpu.launch-cost=0
// RUN: FileCheck %s < %t.plan
// RUN: %compare -O1 --accel-tune=gpu.launch-cost=0 --accel-tune=gpu.time-tile=32

#include "Inputs/data.h"

// CHECK-LABEL: target
// CHECK-COUNT-4: summary rows, columns in tiles of 64×64, each through a block of steps
// CHECK: place {{[ab]}}: shared
// CHECK: for _steps
static void jacobi(int steps, int m, int n, float a[m][n], float b[m][n]) {
#pragma accel
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++) {
        const float across = a[i][j - 1] + a[i][j + 1];
        b[i][j] = (a[i - 1][j] + a[i + 1][j] + across) / 4;
      }
    for (int i = 1; i < m - 1; i++)
      for (int j = 1; j < n - 1; j++)
        a[i][j] = (b[i - 1][j - 1] + b[i + 1][j + 1]) / 2 + t;
  }
}

// Staggered grids, a source at the border, and steps that start anywhere.
// CHECK-LABEL: target
// CHECK-COUNT-2: summary columns in tiles of {{[0-9]+}}, each through a block of steps
static void wave(int first, int last, int n, unsigned *e, unsigned *h) {
#pragma accel
  for (int t = first; t <= last; t++) {
    e[0] = t;
    for (int i = 1; i < n; i++)
      e[i] += h[i] - 3 * h[i - 1];
    for (int i = 0; i < n - 2; i++)
      if (e[i] % 3)
        h[i] += e[i + 2] ^ e[i];
  }
}

// A mirror image is no neighbour.
// CHECK-LABEL: target
// CHECK-NOT: _steps
static void mirrored(int steps, int n, unsigned *a, unsigned *b) {
#pragma accel
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n - 1; i++)
      b[i] = a[i] + a[i + 1];
    for (int i = 0; i < n; i++)
      a[i] = b[i] * 3 + b[n - 1 - i];
  }
}

int main(void) {
  static const int sizes[][3] = {{1, 9, 9}, {5, 3, 3}, {19, 70, 131}};
  for (int s = 0; s < 3; s++) {
    const int steps = sizes[s][0], m = sizes[s][1], n = sizes[s][2];
    void *a = FILLED(float, m *n), *b = FILLED(float, m *n);
    jacobi(steps, m, n, a, b);
    SHOW(float, a, m *n);
    SHOW(float, b, m *n);
    wave(-steps, 4 * steps, 17 * n, a = FILLED(unsigned, 17 * n),
         b = FILLED(unsigned, 17 * n));
    mirrored(steps, n, a, b);
    SHOW(unsigned, a, 17 * n);
    SHOW(unsigned, b, 17 * n);
  }
}
