// Tasks and lanes reduce into copies of their own.
//
// RUN: %compare -O2 -march=native && FileCheck %s < %t.messages

#include "Inputs/sizes.h"

#include <math.h>

// CHECK: i reduced across workers, j in {{.*}} lanes
KERNEL(sum) {
  double total = 0.5;
#pragma accel reduction(+ : total)
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      total += a[i][j] * b[i][j];
  c[0][0] = total;
}

// The first of equal minima is kept.
// CHECK: i reduced across workers
KERNEL(firstMinimum) {
  const double *flat = a[0];
  int least = 3, at = -1;
#pragma accel
  for (int i = 0; i < n * n; i++)
    if ((int)flat[i] < least) {
      least = (int)flat[i];
      at = i;
    }
  c[0][0] = at * 100 + least;
}

// CHECK: i reduced across workers
// CHECK: counts: private, each task reduces into its own copy
KERNEL(histogram) {
  int counts[16] = {5};
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      counts[(int)a[i][j] & 15]++;
  for (int i = 0; i < 16; i++)
    c[0][0] = c[0][0] * 3 + counts[i];
}

// Only the position is shared, so the model reduces nothing.
// CHECK: its model has no parallel loop
KERNEL(lastImproved) {
  int at = -1;
#pragma accel
  for (int i = 0; i < n; i++)
    if (a[0][i] < b[1][i]) {
      b[1][i] = a[0][i];
      at = i;
    }
  c[0][0] = at;
}

// CHECK: i reduced across workers
KERNEL(fromNan) {
  double most = NAN;
#pragma accel reduction(max : most)
  for (int i = 0; i < n; i++)
    most = fmax(most, a[i][i / 2]);
  c[0][0] = most;
}

// CHECK: add reduction(||: any)
KERNEL(notBoolean) {
  int any = 5;
#pragma accel
  for (int i = 0; i < n; i++)
    any = any || a[0][i] > 1e9;
  c[0][0] = any;
}

RUN(sum, firstMinimum, histogram, lastImproved, fromNan, notBoolean)
