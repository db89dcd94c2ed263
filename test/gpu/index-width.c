// An argument that does not fit in 32 bits gets the kernel that has 64. Without
// optimisation, the host's test is evaluated as the plan writes it.
// RUN: %accel-cc -O0 --accel-strict --accel-targets=emu %s -o %t
// RUN: env ACCEL_DEVICE=emu ACCEL_STRICT=1 %t | FileCheck %s

#include <limits.h>
#include <stdio.h>

enum { N = 300000 };
static long out[N];

static long flip(int n, long mask) {
#pragma accel
  for (int i = 0; i < n; i++)
    out[i] = i ^ mask;
  return out[1];
}

int main(void) {
  // CHECK: {{^}}8000000000000001
  printf("%lx\n", flip(N, LONG_MIN));
  // CHECK-NEXT: {{^}}7ffffffffffffffe
  printf("%lx\n", flip(N, LONG_MAX));
  // CHECK-NEXT: {{^}}100000001
  printf("%lx\n", flip(N, 1L << 32));
}
