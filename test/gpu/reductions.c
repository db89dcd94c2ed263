// A reduction over the whole grid takes a fixed tree; a histogram takes atomics.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

// CHECK-LABEL: target
// CHECK: place sum: private, 1 float for each thread, combined in a fixed order
// CHECK: copy 16 bytes _private_fragment[0] <- x[
// CHECK: warp-reduce add f32
// CHECK: summary combines the totals of the blocks
// CHECK-NOT: atomic
static float total(int n, float *x) {
  float sum = 3;
#pragma accel reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += x[i];
  return sum;
}

// Of equal minima, the first wins.
// CHECK-LABEL: target
// CHECK: warp-reduce min i32 {{.*}} at
static int lowest(int n, int *x) {
  int least = 5, at = -1;
#pragma accel
  for (int i = 0; i < n; i++)
    if (x[i] < least) {
      least = x[i];
      at = i;
    }
  return at;
}

// CHECK-LABEL: target
// CHECK: place bins: shared, 256 integers for each block, updated by atomics
// CHECK: combine atomic original add i32 bins[
static void count(int n, unsigned char *x, int bins[256]) {
#pragma accel
  for (int i = 0; i < n; i++)
    bins[x[i]]++;
}

// Three columns are too few for a grid, which spans the rows instead.
// CHECK-LABEL: target
// CHECK: place sums: private, 3 integers for each thread, combined
static void columns(int n, int x[n][3], int sums[3]) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int d = 0; d < 3; d++)
      sums[d] += x[i][d];
}

int main(void) {
  static const int sizes[] = {0, 1, 1000, 600001};
  for (int s = 0; s < 4; s++) {
    int n = sizes[s];
    void *bins = FILLED(int, 256);
    printf("%.1f ", total(n, FILLED(float, n)));
    printf("%d\n", lowest(n, FILLED(int, n)));
    count(n, FILLED(unsigned char, n), bins);
    columns(n, FILLED(int, 3 * n), bins);
    SHOW(int, bins, 256);
  }
}
