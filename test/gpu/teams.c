// Threads share an iteration that walks along a row, or of which there are few.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

// CHECK-LABEL: target
// CHECK: summary i in tiles of 1; 256 threads share each iteration's inner loops
// CHECK: place sum: shared, 1 integer for each team of threads
// CHECK: summary i in tiles of 4; 32 threads share
// CHECK: warp-reduce add i32
// CHECK: combine original
// CHECK-NEXT: barrier
// CHECK-NOT: barrier
// CHECK: kernel
static void rows(int n, int m, int a[n][m]) {
#pragma accel
  for (int i = 0; i < n; i++) {
    int sum = i;
    for (int k = 0; k < m; k++)
      sum += a[i][k];
    for (int k = 0; k < m; k++)
      a[i][k] = sum - a[i][k];
  }
}

// Adjacent threads keep adjacent columns.
// CHECK-LABEL: target
// CHECK: summary j in tiles of 32; 16 threads share {{.*}}, in each of 64 blocks
// CHECK-NEXT: threads (32, 16, 1)
static void columns(int n, int m, int a[n][m], int *y) {
#pragma accel
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      y[j] ^= a[i][j];
}

// A few long rows are cut into slices, whose totals a second kernel combines.
// CHECK-LABEL: target
// CHECK: summary i in tiles of 1; 256 threads {{.*}}, in each of 64 blocks
// CHECK-NOT: atomic
// CHECK: host
// CHECK: launch kernel0 grid ({{.*}}, 64, 1)
// CHECK-NEXT: launch kernel1
static void means(int n, int m, int a[n][m], float *y) {
#pragma accel
  for (int i = 0; i < n; i++) {
    float sum = 1;
#pragma accel loop reduction(+ : sum)
    for (int k = 0; k < m; k++)
      sum += a[i][k];
    y[i] = sum / m;
  }
}

int main(void) {
  static const int sizes[][2] = {{3, 2500},  {2, 70001}, {4100, 40},
                                 {601, 300}, {301, 77},  {50, 3}};
  for (int s = 0; s < 6; s++) {
    int n = sizes[s][0], m = sizes[s][1];
    void *a = FILLED(int, n *m), *y = FILLED(int, m);
    void *mean = FILLED(float, n);
    means(n, m, a, mean);
    SHOW(float, mean, n);
    rows(n, m, a);
    columns(n, m, a, y);
    SHOW(int, a, n *m);
    SHOW(int, y, m);
  }
}
