// Full vectors skip clamps and conditions; the others run under masks.
//
// RUN: %compare -O2 -march=native && FileCheck %s < %t.messages

#include "Inputs/sizes.h"

static int clamp(int x, int low, int high) {
  return x < low ? low : x > high ? high : x;
}

// CHECK: x in {{.*}} lanes
KERNEL(clamped) {
#pragma accel
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      c[y][x] = a[y][clamp(x - 2, 0, n - 1)] + a[clamp(y + 1, 0, n - 1)][x] +
                b[y][(x + 1) % n];
}

// CHECK: x in {{.*}} lanes
KERNEL(skipped) {
#pragma accel
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      for (int d = -3; d <= 3; d++)
        if (x + d >= 0 && x + d < n && x % 5 != 1)
          c[y][x] += a[y][x + d] / 3;
}

// The pieces of this subscript overlap for negative n.
// CHECK: across workers
KERNEL(wrappedRows) {
  int m = n / 2 + 1;
  if (n > 3)
#pragma accel
    for (unsigned i = 0; i < (m < n + 3 ? m : n + 3); i += 2)
      for (int j = 0; j < 4; j++)
        c[(i + n - 1) % n][j] += 1;
}

// CHECK: across workers
KERNEL(transposedInPlace) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      double held = a[i][j];
      a[i][j] = a[j][i];
      a[j][i] = held;
    }
}

RUN(clamped, skipped, wrappedRows, transposedInPlace)
