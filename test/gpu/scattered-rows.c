// Rows that are added where the data choose spread over the rows, unless the
// columns are more.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

// CHECK: summary i in tiles of 256, on 256 threads{{$}}
// CHECK: place sum: shared, {{.*}} updated by atomics
// CHECK: summary d in tiles of
static void gather(int n, int k, int width, const int *label, const double *x,
                   double *sum) {
#pragma accel reduction(+ : sum[0 : k * width])
  for (int i = 0; i < n; i++)
    for (int d = 0; d < width; d++)
      sum[label[i] * width + d] += x[i * width + d];
}

int main(void) {
  static const int sizes[][2] = {
      {1, 1}, {1001, 3}, {777, 41}, {500, 333}, {9, 70}};
  for (int s = 0; s < 5; s++) {
    const int n = sizes[s][0], width = sizes[s][1];
    double *sum = FILLED(double, 7 * width);
    gather(n, 7, width, FILLED(int, n), FILLED(double, n *width), sum);
    SHOW(double, sum, 7 * width);
  }
}
