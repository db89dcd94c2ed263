// Each call of a helper has its own lengths for the helper's array parameters.
// RUN: %compare -O1

#include "Inputs/cases.h"

static int at(int n, int a[][n], int i, int j) { return a[i][j]; }

static int nested(int n, int m, int a[][n], int c[][m]) {
#pragma accel
  for (int i = 0; i < 9; i++)
    B[i] = at(n, a, i, at(m, c, i, 0) & 3);
  return B[8];
}

int main(void) { CASE(nested(8, 5, (void *)A, (void *)C)); }
