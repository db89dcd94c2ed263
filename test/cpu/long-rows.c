// A few long rows are not copied for each lane, which would take gigabytes.
//
// UNSUPPORTED: asan
// RUN: ulimit -v 2000000
// RUN: %compare -O2 -march=native && FileCheck %s < %t.messages

#include <stdio.h>
#include <stdlib.h>

// CHECK: x: shared, gathered once
// CHECK: i across workers, if a copy for each lane would take over 1 GB
static void gathered(int n, int rounds, long m, const unsigned *x,
                     unsigned *y) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int r = 0; r < rounds; r++)
      for (long k = 0; k < m; k++)
        y[i] = y[i] * 3 + x[i * m + k];
}

// CHECK: t: shared, each worker has its own copy
// CHECK: i across workers, if a copy for each lane would take over 1 GB
static void scratch(int n, long m, unsigned *t, unsigned *y) {
#pragma accel private(t[0 : m])
  for (int i = 0; i < n; i++) {
    t[0] = y[i];
    for (long k = 1; k < m; k++)
      t[k] = t[k - 1] * 5 + 1;
    for (long k = m - 1; k >= 0; k--)
      y[i] = y[i] * 3 + t[k];
  }
}

int main(void) {
  enum { LONG = 12000000 };
  unsigned *x = malloc(2 * LONG * sizeof *x), y[2] = {1, 2};
  for (long m = LONG; m > 0; m /= 1000) {
    for (long k = 0; k < 2 * m; k++)
      x[k] = (unsigned)k;
    gathered(2, 2, m, x, y);
    scratch(2, m, x, y);
    printf("%u %u\n", y[0], y[1]);
  }
  free(x);
}
