// The grid wastes little on triangles and bands.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

enum { N = 150, LONG = 100000 };

// Tiles above the diagonal end at once.
// CHECK-LABEL: target
// CHECK: let [[I:_tile_d[0-9]+]] =
// CHECK-NEXT: let [[J:_tile_d[0-9]+]] =
// CHECK-NEXT: if {{.*}}[[J]]{{.*}} <= {{.*}}[[I]]
static void triangle(int a[N][N]) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int j = 0; j <= i; j++)
      a[i][j] += i - j;
}

// Only the rows span the grid, and not the band's whole bounding box.
// CHECK-LABEL: target
// CHECK: summary i in tiles of
static void band(int a[LONG][3]) {
#pragma accel
  for (int i = 0; i < LONG; i++)
    for (int j = i - 1; j <= i + 1; j++)
      a[i][j - i + 1] += j;
}

int main(void) {
  void *a = FILLED(int, 3 * LONG);
  triangle(a);
  band(a);
  SHOW(int, a, 3 * LONG);
}
