// Scalars get a copy for each unrolled iteration, or there is no register tile.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

enum { N = 70, L = 40 };

// CHECK-LABEL: target
// CHECK: summary i, j in tiles of 32×32, on 64 threads that each run 16 iterations
// CHECK: place gap: private, 1 float for each of a thread's 16 unrolled iterations
// CHECK: place d: private, 16 floats for each thread
static void fits(float p[N][L], float q[L][N], float d[N][N]) {
  float gap;
#pragma accel tile(32, 32) threads(8, 8)
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < L; k++) {
        gap = p[i][k] - q[k][j];
        d[i][j] += gap * gap;
      }
}

// The shared tiles are those of the 8×8 iterations that do run together.
// CHECK-LABEL: target
// CHECK: summary i, j in tiles of 64×64, on 64 threads; no register tile
// CHECK: place d: private, 1 float for each thread
// CHECK-DAG: place p: shared, 8×16 floats
// CHECK-DAG: place q: shared, 16×8 floats
static void passes(float p[N][L], float q[L][N], float d[N][N]) {
  double gap, square;
#pragma accel tile(64, 64) threads(8, 8)
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < L; k++) {
        gap = p[i][k] - q[k][j];
        square = gap * gap;
        d[i][j] += square - gap;
      }
}

int main(void) {
  void *p = FILLED(float, N *L), *q = FILLED(float, N *L),
       *d = FILLED(float, N *N);
  fits(p, q, d);
  passes(p, q, d);
  SHOW(float, d, N *N);
}
