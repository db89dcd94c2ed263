// A team's total reaches the copy that the rest of a wavefront's tile uses.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan
// CHECK: which run by diagonals

#include "Inputs/data.h"

static unsigned chain(int n, int *out, const int *in) {
  unsigned state = 1;
#pragma accel
  for (int i = 0; i < n; i++) {
    unsigned sum = in[i] * 0.5;
    state += (sum ^ state) >> 1;
    for (int j = 0; j < n; j++)
      sum += in[i];
    out[i] += sum;
  }
  return state;
}

int main(void) {
  enum { N = 150 };
  int *out = FILLED(int, N);
  printf("%u\n", chain(N, out, FILLED(int, N)));
  SHOW(int, out, N);
}
