// One pragma on a solver: the host steers, and the arrays stay on the device.
// RUN: %compare -O2
// RUN: env ACCEL_DEVICE=emu ACCEL_LOG=1 %t 2>&1 | FileCheck %s --implicit-check-not='ran on host'
// RUN: %compare -O0
// CHECK: ran on emu

#include "../extract/Inputs/cases.h"

static double solve(int n, double *now, double *next) {
  double change = 9, probes = 0;
  int sweeps = 0;
#pragma accel reduction(max : change)
  while (change > 0.5 && sweeps++ < 40) {
    change = 0;
    for (int i = 1; i < n - 1; i++) {
      next[i] = (now[i - 1] + 2 * now[i] + now[i + 1]) / 4;
      change = fmax(change, fabs(next[i] - now[i]));
    }
    probes += next[n / 2];
    next[0] = 1;
    double *old = now;
    now = next, next = old;
  }
  return change + probes;
}

// The sweeps map less than the gather reaches, and that is not its extent.
static int gathers(int n, double *a, double *b, const int *at) {
#pragma accel data map(to : C)
  C[0] += 0;
#pragma accel
  for (int t = 0; t < 3; t++) {
    for (int i = 0; i < n; i++)
      b[i] = (a[i] + a[at[i] + n]) / 4;
    double *old = a;
    a = b, b = old;
  }
  return 0;
}

int main(void) {
  CASE(solve(3000, X, Y));
  CASE(gathers(3000, X, Y, A));
}
