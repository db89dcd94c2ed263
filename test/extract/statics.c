// The static variables of f2c's output count like any others.
// RUN: %compare -O1

#include "Inputs/cases.h"

static int strided(int *n, int *inc, double *y) {
  static int j, jx = 1;
#pragma accel
  for (j = 1; j <= *n; ++j) {
    y[jx] += j;
    jx += *inc;
  }
  return jx * 100 + j;
}

static int packed(int m, int n, int *a) {
  static int i, j, k;
#pragma accel
  for (i = 0; i < m; ++i)
    for (j = 0; j < 5; ++j)
      a[k++] = i - j + n;
  return k;
}

int main(void) {
  CASE(strided(&(int){20}, &(int){3}, Y));
  CASE(strided(&(int){0}, &(int){3}, Y));
  CASE(strided(&(int){7}, &(int){2}, Y));
  CASE(packed(6, 1, A));
  CASE(packed(0, 2, A));
  CASE(packed(3, 3, A));
}
