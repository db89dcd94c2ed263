// Integer running totals take two parallel passes.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

// In place, between statements that stay serial.
// CHECK-LABEL: target
// CHECK: which add up each block's part of a scan
// CHECK: which scan from those totals
static void offsets(int n, int *count) {
#pragma accel
  {
    int total = 3;
    for (int i = 0; i < n; i++) {
      int own = count[i];
      count[i] = total;
      total += own;
    }
    count[n] = total;
  }
}

// Two totals, of which one is conditional, and both outlive the loop.
// CHECK-LABEL: target
// CHECK: which scan from those totals
static long records(int n, const short *x, long *out) {
  long sum = -5;
  short best = 1;
#pragma accel
  for (int i = n - 1; i >= 2; i--) {
    if (x[i] > best)
      best = x[i];
    sum -= x[i - 2];
    out[i] = sum * best;
  }
  return sum + best;
}

// A term that depends on a total cannot be computed first.
// CHECK-LABEL: target
// CHECK-NOT: scan
static void feedback(int n, const unsigned *x, unsigned *out) {
  unsigned total = 1;
#pragma accel
  for (int i = 0; i < n; i++) {
    out[i] = total >> 3;
    total += out[i] ^ x[i];
  }
}

// CHECK-LABEL: target
// CHECK-NOT: scan
static void rounded(int n, const float *x, float *out) {
  float total = 0;
#pragma accel
  for (int i = 0; i < n; i++) {
    total += x[i] / 3;
    out[i] = total;
  }
}

int main(void) {
  static const int sizes[] = {0, 5, 513, 2048, 2051, 70001};
  for (int s = 0; s < 6; s++) {
    const int n = sizes[s];
    void *out = FILLED(int, n + 1);
    offsets(n, out);
    SHOW(int, out, n + 1);
    out = FILLED(long, n);
    printf("%ld\n", records(n, FILLED(short, n), out));
    SHOW(long, out, n);
    feedback(n, FILLED(unsigned, n), out);
    SHOW(unsigned, out, n);
    rounded(n, FILLED(float, n), out);
    SHOW(float, out, n);
  }
}
