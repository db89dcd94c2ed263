// Loops are fused and interchanged so that what has been read is used again.
//
// RUN: %compare -O2 -march=native && FileCheck %s < %t.plan

#include "Inputs/sizes.h"

// Each row is passed over three times, in one kernel.
// CHECK-LABEL: target
// CHECK-NOT: kernel1
KERNEL(rows) {
#pragma accel
  for (int i = 0; i < n; i++) {
    double least = 100;
    for (int j = 0; j < n; j++)
      least = a[i][j] < least ? a[i][j] : least;
    double total = 1;
    for (int j = 0; j < n; j++) {
      c[i][j] = a[i][j] - least;
      total += c[i][j];
    }
    for (int j = 0; j < n; j++)
      c[i][j] /= total;
  }
}

// The panels of b serve several values of p.
// CHECK: target
// CHECK: place b: shared, packed
KERNEL(sharedPanels) {
  const int m = n / 3;
#pragma accel
  for (int p = 0; p < 3; p++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++)
          c[3 * i + p][j] += a[k][3 * i + p] * b[k][j];
}

// CHECK: target
// CHECK: summary i reduced across workers
KERNEL(rowsByLabel) {
  int *label = malloc((n + 1) * sizeof *label);
  for (int i = 0; i < n; i++)
    label[i] = i * 7 % 5 % n;
#pragma accel reduction(+ : c[0 : n][0 : n + 1])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      c[label[i]][j] += a[i][j];
  free(label);
}

// The hole in the middle leaves one affine subscript.
// CHECK: target
// CHECK: summary {{.*}} j in {{.*}} lanes
KERNEL(neighbours) {
#pragma accel
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) {
      double sum = 0;
      for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
          if (x || y)
            sum += a[i + y][j + x];
      c[i][j] = sum;
    }
}

RUN(rows, sharedPanels, rowsByLabel, neighbours)
