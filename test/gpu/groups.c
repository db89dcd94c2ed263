// References share a copy if they overlap and one writes, or if that saves space.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

enum { N = 75 };

// CHECK-LABEL: target
// CHECK: place in: shared, 10×40 floats, read by
// CHECK-NOT: place in:
static void neighbours(float in[N][N], float out[N][N]) {
#pragma accel
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++)
      out[i][j] =
          in[i][j] + in[i - 1][j] + in[i + 1][j] + in[i][j - 1] + in[i][j + 1];
}

// Rows i and j of a are not a constant apart, and get a tile each.
// CHECK-LABEL: target
// CHECK: shared _shared_a[
// CHECK-NEXT: shared _shared_a[
static void distant(float a[N][N], float out[N][N]) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < N; k++)
        out[i][j] += a[i][k] * a[j][k];
}

// One tile holds what is read and what may be written, and goes back whole.
// CHECK-LABEL: target
// CHECK: place a: shared, 32×65 floats, so that its accesses coalesce
// CHECK: copy async 4 bytes _shared_a[{{.*}} <- a[
// CHECK: barrier
// CHECK: call
// CHECK: barrier
// CHECK: copy 4 bytes a[{{.*}} <- _shared_a[
static void scan(float a[N][N]) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int j = 1; j < N; j++)
      if (a[i][j] > 2)
        a[i][j] = a[i][j - 1] + 1;
}

int main(void) {
  void *in = FILLED(float, N *N), *out = FILLED(float, N *N);
  neighbours(in, out);
  distant(in, out);
  scan(out);
  SHOW(float, out, N *N);
}
