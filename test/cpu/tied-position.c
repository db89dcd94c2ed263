// The first of equal minima is kept, though it lies in a vector that is not full.
//
// RUN: %accel-cc -O2 --accel-strict --accel-targets=cpu,emu %s -o %t
// RUN: env ACCEL_DEVICE=cpu %t | FileCheck %s
// RUN: env ACCEL_DEVICE=emu %t | FileCheck %s

#include <stdio.h>

static int clamped(int n, const int *a) {
  int least = 1, at = -1;
#pragma accel
  for (int i = 0; i < n; i++)
    if (a[i] + a[i > 0 ? i - 1 : 0] < least) {
      least = a[i] + a[i > 0 ? i - 1 : 0];
      at = i;
    }
  return at;
}

static int guarded(int n, const int *a) {
  int least = 1, at = -1;
#pragma accel
  for (int i = 0; i < n; i++) {
    int sum = a[i];
    if (i > 0)
      sum += a[i - 1];
    if (sum < least) {
      least = sum;
      at = i;
    }
  }
  return at;
}

int main(void) {
  enum { N = 1000 };
  static int a[N] = {1};
  // CHECK: clamped 2, guarded 2.
  printf("clamped %d, guarded %d.\n", clamped(N, a), guarded(N, a));
}
