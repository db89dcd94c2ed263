// The host tests a condition on a whole time step, so later steps run no kernel.
// RUN: %compare -O2
// RUN: env ACCEL_DEVICE=cpu ACCEL_LOG=1 %t 2>&1 | grep -c 'ran on cpu' | FileCheck %s
// CHECK: {{^}}6{{$}}

#include <stdio.h>

static double u[5000], v[5000];

static void halve(int n, int most) {
  int done = 0;
#pragma accel
  for (int t = 0; t < most; t++)
    if (!done) {
      for (int i = 0; i < n; i++)
        v[i] = u[n - 1 - i] / 2;
      for (int i = 0; i < n; i++)
        u[i] = v[i];
      done = u[0] + u[n - 1] < 2;
    }
}

int main(void) {
  for (int i = 0; i < 5000; i++)
    u[i] = i % 9 + 4;
  halve(5000, 100000);
  printf("%g %g\n", u[0], u[77]);
}
