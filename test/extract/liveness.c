// A counter that only the size in a later type reads.
// RUN: %compare -O1

#include "Inputs/cases.h"

static double declared(int n, double *x) {
  int j = 1;
#pragma accel
  for (j = 0; j < n; j++)
    x[j] = 0;
  double (*rows)[j + 1] = (void *)x;
  return rows[1][0];
}

static double cast(int n, double *x) {
  int j = 1;
#pragma accel
  for (j = 0; j < n; j++)
    x[j] = 0;
  return ((double (*)[j + 1]) x)[1][0];
}

int main(void) {
  CASE(declared(9, X));
  CASE(cast(9, X));
}
