// Loops that all carry dependences are skewed, tiled and run by diagonals.
//
// RUN: %compare -O2 -march=native && FileCheck %s < %t.messages

#include "Inputs/sizes.h"

// CHECK: tiles of t, {{.*}} by diagonals, j in {{.*}} lanes
KERNEL(jacobi) {
#pragma accel
  for (int t = 0; t < 37; t++) {
    for (int i = 1; i < n; i++)
      for (int j = 1; j < n; j++)
        b[i][j] = (a[i - 1][j] + a[i + 1][j] + a[i][j - 1] + a[i][j + 1]) / 4.5;
    for (int i = 1; i < n; i++)
      for (int j = 1; j < n; j++)
        a[i][j] = (b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]) / 4.5;
  }
}

// CHECK: tiles of {{.*}} by diagonals
KERNEL(inPlace) {
#pragma accel
  for (int i = n - 1; i > 0; i--)
    for (int j = 1; j < n; j++)
      a[i][j] = (a[i + 1][j] + a[i][j - 1] + a[i - 1][j + 1]) / 3.5;
}

// CHECK: tiles of {{.*}} by diagonals, j in {{.*}} lanes
KERNEL(factorise) {
#pragma accel tile(16, 16, 40)
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; j++)
        a[i][j] -= a[i][k] * a[k][j];
    }
}

// Without its pivot's row and column, the rest is parallel.
// CHECK: across workers, j in {{.*}} lanes
KERNEL(pivots) {
#pragma accel
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i][j] = (a[i][j] + a[i][k] + a[k][j]) / 3.5;
}

RUN(jacobi, inPlace, factorise, pivots)
