// A sum along a row goes to lanes only if it may be reordered.
//
// RUN: %compare -O2 -march=native && FileCheck %s < %t.messages

#include "Inputs/sizes.h"

// CHECK: i across workers, j reduced in lanes [
KERNEL(allowed) {
#pragma accel
  for (int i = 0; i < n; i++) {
    double dot = 0;
#pragma accel loop reduction(+ : dot)
    for (int j = 0; j < n; j++)
      dot += a[i][j] * b[0][j];
    c[0][i] = dot;
  }
}

// No box of a triangle is full.
// CHECK: i across workers, j reduced in lanes
KERNEL(triangle) {
#pragma accel
  for (int i = 0; i < n; i++) {
    double dot = 1;
#pragma accel loop reduction(+ : dot)
    for (int j = 0; j <= i; j++)
      dot += a[i][j] * b[i][j];
    c[0][i] = dot;
  }
}

// Lanes along i would each need another number of rows.
// CHECK: k reduced in lanes
KERNEL(causal) {
#pragma accel
  for (int i = 0; i < n; i++) {
    double best = -1e9;
    for (int j = 0; j <= i; j++) {
      double dot = 0;
#pragma accel loop reduction(+ : dot)
      for (int k = 0; k < n; k++)
        dot += a[i][k] * b[j][k];
      c[i][j] = best = dot > best ? dot : best;
    }
  }
}

// The terms round, so another order would show.
// CHECK: i across workers, i {{in|unrolled}}
KERNEL(ordered) {
#pragma accel
  for (int i = 0; i < n; i++) {
    double dot = 0;
    for (int j = 0; j < n; j++)
      dot += a[i][j] / 7;
    c[0][i] = dot;
  }
}

// CHECK: across workers, k reduced in lanes, j unrolled by 4
KERNEL(bytes) {
  const int8_t *left = (int8_t *)a, *right = (int8_t *)b;
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int dot = 0;
      for (int k = 0; k < 8 * n; k++)
        dot += left[i * 8 * n + k] * right[j * 8 * n + k];
      c[i][j] = dot;
    }
}

// A sum on the side leaves the product its register tile.
// CHECK: j in {{.*}} lanes, i unrolled by
KERNEL(beside) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      double e = a[k][i];
      if (n % 2)
        c[i][n] += e;
      for (int j = 0; j < n; j++)
        c[i][j] += e * b[k][j];
    }
}

RUN(allowed, triangle, causal, ordered, bytes, beside)
