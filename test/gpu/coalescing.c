// Adjacent threads touch adjacent elements, through shared memory if need be.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

enum { N = 100, M = 72 };

// The outer loop is the contiguous one, and gets the adjacent threads.
// CHECK-LABEL: target
// CHECK: summary j, i in tiles of 8×32
// CHECK: place a: global, no reuse and already coalesced
static void interchanged(double a[M][N]) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++)
      a[j][i] += i;
}

// CHECK-LABEL: target
// CHECK: place a: shared, 32×32 doubles, so that its accesses coalesce
// CHECK: place b: global, no reuse and already coalesced
static void transpose(double a[M][N], double b[N][M]) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++)
      b[i][j] = a[j][i];
}

int main(void) {
  void *a = FILLED(double, N *M), *b = FILLED(double, N *M);
  interchanged(a);
  transpose(a, b);
  SHOW(double, b, N *M);
}
