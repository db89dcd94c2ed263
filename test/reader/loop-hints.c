// A hint such as `#pragma unroll` does not keep a loop from being inspected.
//
// RUN: %compare -O2
// RUN: env ACCEL_DEVICE=cpu ACCEL_LOG=1 %t 2>&1 | FileCheck %s

#include <stdio.h>

enum { N = 5000 };

static void scatter(int n, int *y, const int *x, const int *to) {
  // CHECK: loop-hints.c:[[@LINE+1]]: ran on cpu
#pragma accel
#pragma unroll 2
  for (int i = 0; i < n; i++)
    y[to[i]] = x[i] + i;
}

static void repeat(int n, int *y, const int *x, const int *to) {
#pragma accel
#pragma nounroll
  while (y[0] < 9) {
    // CHECK: loop-hints.c:[[@LINE+2]]: ran on cpu
#pragma clang loop interleave(disable)
    for (int i = 0; i < n; i++)
      y[to[i]] += x[i] + 4;
  }
}

int main(void) {
  static int x[N], y[N], to[N];
  for (int i = 0; i < N; i++)
    to[i] = i * 7 % N;
  scatter(N, y, x, to);
  repeat(N, y, x, to);
  printf("%d %d %d\n", y[0], y[7], y[N - 1]);
}
