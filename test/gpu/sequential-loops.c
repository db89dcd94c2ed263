// Sequential loops run by diagonals, in one block, or around the launches.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

// CHECK-LABEL: target
// CHECK: summary i, j in tiles of 64×64, which run by diagonals
// CHECK: place a: shared, 65×66 integers
// CHECK: barrier
// CHECK: host
// CHECK: for _wave
static void recurrence(int n, int m, unsigned a[n][m]) {
#pragma accel
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++)
      a[i][j] += a[i - 1][j] * 3 + a[i][j - 1];
}

// CHECK-LABEL: target
// CHECK: summary all of the loop over t in one block
// CHECK: host
// CHECK: launch kernel0
// CHECK: candidate legal 1 preferred 1
// CHECK: for
// CHECK: launch kernel
static void steps(int n, unsigned *a, unsigned *b) {
#pragma accel
  for (int t = 0; t < 5; t++) {
    for (int i = 1; i < n - 1; i++)
      b[i] = a[i - 1] + 3 * a[i + 1];
    for (int i = 1; i < n - 1; i++)
      a[i] = b[i - 1] ^ b[i + 1];
  }
}

int main(void) {
  enum { N = 150, M = 201 };
  void *a = FILLED(unsigned, N *M), *b = FILLED(unsigned, N *M);
  recurrence(N, M, a);
  steps(700, a, b);
  steps(N * M, a, b);
  SHOW(unsigned, a, N *M);
}
