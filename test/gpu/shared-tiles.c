// Operands that a block reuses go to shared memory, in every size variant.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

// CHECK: summary i, j in tiles of 128×128, on 256 threads that each run 64
// CHECK-NEXT: index i32
// CHECK-NEXT: place c: private, 64 floats for each thread, loaded and stored once
// CHECK-NEXT: place a: shared, 128×16 floats, read by 16 threads each, double-buffered
// CHECK-NEXT: place b: shared, 16×128 floats, read by 16 threads each, double-buffered
// A row of a is padded from 64 to 80 bytes.
// CHECK: copy async 16 bytes _shared_a[{{.*}}80 *
// One barrier serves each strip.
// CHECK: await-copies
// CHECK-NEXT: barrier
// CHECK-NOT: barrier
// CHECK: summary i, j in tiles of 64×64
// CHECK: summary i, j in tiles of 32×32
// CHECK-NEXT: index i64
static void multiply(int n, int m, int l, float a[n][l], float b[l][m],
                     float c[n][m]) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < l; k++)
        c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  // Each variant, with aligned rows and without.
  static const int sizes[][3] = {
      {1500, 1500, 20}, {1501, 1499, 17}, {400, 400, 40}, {399, 403, 35},
      {64, 64, 32},     {5, 33, 50},      {9000, 7, 18}};
  for (int s = 0; s < 7; s++) {
    int n = sizes[s][0], m = sizes[s][1], l = sizes[s][2];
    void *c = FILLED(float, n *m);
    multiply(n, m, l, FILLED(float, n *l), FILLED(float, l *m), c);
    SHOW(float, c, n *m);
  }
}
