// Register tiles and packed panels, in any order of the loops.
//
// RUN: %compare -O2 -march=native && FileCheck %s < %t.messages
// RUN: %compare -O2 -march=native --accel-no-shared --accel-no-private
// RUN: not grep -e packed -e unrolled %t.messages

#include "Inputs/sizes.h"

// CHECK: j in {{[23]×[0-9]+}} lanes, i unrolled by
// CHECK-DAG: b: shared, packed {{.*}} reused along i
// CHECK-DAG: c: private, held in registers throughout the loop over k
KERNEL(outerSum) {
#pragma accel
  for (int k = 0; k < n; k++)
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        c[i][j] += a[i][k] * b[k][j];
}

// CHECK: j in {{[23]×[0-9]+}} lanes, i unrolled by
// CHECK: a: shared, packed
KERNEL(triangleOfTransposed) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[k][i] * b[k][j];
      c[i][j] = 2 * sum - c[i][j];
    }
}

// A scalar between the loops does not pin them.
// CHECK: j in {{.*}} lanes, i unrolled by
KERNEL(boundedByRow) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int k = 0; k <= i; k++) {
      double factor = a[i][k];
      for (int j = 0; j < n; j++)
        c[i][j] -= factor * b[k][j];
    }
}

RUN(outerSum, triangleOfTransposed, boundedByRow)
