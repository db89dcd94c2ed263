// Accesses that are not contiguous as written still get whole vectors.
//
// RUN: %compare -O2 -march=native && FileCheck %s < %t.messages

#include "Inputs/sizes.h"

// One version is for strides of 1, and one for all others.
// CHECK-DAG: CPU kernel0: i across workers, i in {{.*}} lanes
// CHECK-DAG: CPU kernel1: i across workers
static void axpy(int n, const double *x, int incx, double *y, int incy) {
#pragma accel
  for (long i = 0; i < n; i++)
    y[i * incy] += 3 * x[i * incx];
}

KERNEL(vectors) {
  axpy(n, *a, 1, *b, 1);
  axpy(n, *a, n + 1, *b, 1);
  axpy(n / 2, *b, 1, *c, 2);
}

// CHECK-DAG: {{[ij]}} in {{[0-9]+}} lanes, {{[ij]}} unrolled by 2
KERNEL(transposed) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[j][i] = a[i][j] + 1;
}

// CHECK-DAG: {{[ij]}} in {{[0-9]+}} lanes, {{[ij]}} unrolled by 8
KERNEL(mirrored) {
  short (*t)[n + 1] = malloc((n + 1) * sizeof *t);
  for (int i = 0; i <= n; i++)
    for (int j = 0; j <= n; j++)
      t[i][j] = (short)(i * 100 + j);
#pragma accel
  for (int i = 0; i <= n; i++)
    for (int j = i + 1; j <= n; j++) {
      short held = t[i][j];
      t[i][j] = t[j][i];
      t[j][i] = held;
    }
  memcpy(c, t, (n + 1) * sizeof *t);
  free(t);
}

RUN(vectors, transposed, mirrored)
