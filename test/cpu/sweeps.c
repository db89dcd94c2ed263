// Ordered sums and recurrences run side by side, each in its own order.
//
// RUN: %compare -O2 -march=native && FileCheck %s < %t.messages

#include "Inputs/sizes.h"

// CHECK-DAG: the loop over 'j' keeps its order: {{.*}} loop reduction(+: sum)
// CHECK-DAG: i across workers, i {{unrolled by|in .* steps at a time}}
KERNEL(rowSums) {
#pragma accel
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += a[i][j] * 0.1;
    c[0][i] = sum;
  }
}

// CHECK: j across workers, j in {{.*}} lanes
KERNEL(columnFilter) {
  double last = 1;
#pragma accel
  for (int j = 0; j < n; j++) {
    last = 0;
    for (int i = n - 1; i >= 0; i--)
      c[i][j] = last = a[i][j] + last / 3;
  }
  b[0][0] = last;
}

// CHECK: j in {{.*}} lanes
KERNEL(normalisedRows) {
#pragma accel
  for (int i = 0; i < n; i++) {
    double total = 1;
    for (int j = 0; j < n; j++) {
      c[i][j] = 1 / (7.5 + a[i][j]);
      total += c[i][j];
    }
    for (int j = 0; j < n; j++)
      c[i][j] /= total;
  }
}

RUN(rowSums, columnFilter, normalisedRows)
