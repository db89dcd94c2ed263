// A function gives the same bits whether or not the compiler knows an argument.
// REQUIRES: fma
// RUN: %accel-cc -O2 --accel-strict --accel-targets=cpu,emu,cuda %s -lm -o %t
// RUN: %everywhere %t | FileCheck %s
// CHECK: {{^}}0 differ

#include <math.h>
#include <stdio.h>

enum { N = 1000, Steps = 16 };
static double x[N], eight[N], steps[N][Steps];
static int differ[N];

int main(void) {
  for (int i = 0; i < N; i++) {
    x[i] = (i - 500) * 0.31;
    eight[i] = 8;
    for (int k = 0; k < Steps; k++)
      steps[i][k] = k;
  }
#pragma accel
  for (int i = 0; i < N; i++) {
    // LLVM would make this exp2(3 * x).
    differ[i] = pow(8, x[i]) != pow(eight[i], x[i]);
    // The sign must not be lost with the work that these share.
    differ[i] += sin(x[i] / 3) != -sin(x[i] / -3);
    // Unrolling makes k a constant.
#pragma unroll
    for (int k = 0; k < Steps; k++)
      differ[i] += (exp(k) != exp(steps[i][k])) + (tan(k) != tan(steps[i][k])) +
                   (pow(x[i], k) != pow(x[i], steps[i][k]));
  }
  int total = 0;
  for (int i = 0; i < N; i++)
    total += differ[i];
  printf("%d differ\n", total);
}
