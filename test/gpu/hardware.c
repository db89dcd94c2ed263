// What emu forgives and a GPU does not.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan
// RUN: cat %t.temps/*updateBoth*.ll | FileCheck --check-prefix=ATOMIC %s
// RUN: cat %t.temps/*rowMaxima*.ll | FileCheck --check-prefix=NAN %s

#include "Inputs/data.h"

#include <math.h>

enum { N = 1000 };

typedef struct {
  float x, y, z;
} Vector;
static struct {
  Vector place;
  double mass;
} bodies[N];

// A tile of 12-byte fields is aligned less than their structs are.
// CHECK: copy {{.*}}shared_bodies
static void fields(float *out) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      Vector at = bodies[j].place;
      out[i] += at.x * i + at.y - at.z;
    }
}

// Private memory has no atomic operations.
// ATOMIC-NOT: cmpxchg
// ATOMIC: atomicrmw add
// ATOMIC-NOT: cmpxchg
static void updateBoth(int x[N][8], int *counts, int *out) {
#pragma accel
  for (int i = 0; i < N; i++) {
    unsigned own[4] = {1, 1, 1, 1};
    for (int k = 0; k < 8; k++)
      if (x[i][k] > 0) {
        own[x[i][k] & 3] *= 3;
        counts[x[i][k] & 7]++;
      }
    out[i] = own[0] * own[1] + own[2] - own[3];
  }
}

// Any NaN stands for a part of the reduction that had no element.
// NAN: fcmp {{ord|uno}} float
static void rowMaxima(int n, float a[n][200], float *most) {
#pragma accel reduction(max : most[0 : n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 200; j++)
      most[i] = fmaxf(most[i], a[i][j]);
}

// A scalar that is passed by value has no device memory to copy from.
// CHECK-NOT: place scale: constant
static void constantScalar(float scale, float *out) {
#pragma accel place(constant : scale)
  for (int i = 0; i < N; i++)
    out[i] += scale * i;
}

int main(void) {
  for (int i = 0; i < N; i++)
    bodies[i].place = (Vector){i % 7, i % 5, i % 3};
  float *reals = FILLED(float, N);
  int *counts = FILLED(int, 8), *out = FILLED(int, N);
  fields(reals);
  updateBoth(FILLED(int, 8 * N), counts, out);
  rowMaxima(5, FILLED(float, N), reals);
  constantScalar(2, reals);
  SHOW(float, reals, N);
  SHOW(int, counts, 8);
  SHOW(int, out, N);
}
