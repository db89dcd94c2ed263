// A result that is a whole number comes out as that number.
// REQUIRES: fma
// RUN: %accel-cc -O2 --accel-strict --accel-targets=cpu,emu,cuda %s -lm -o %t
// RUN: %everywhere %t | FileCheck %s
// CHECK: {{^}}0 wrong

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <math.h>
#include <stdio.h>

enum { N = 4096 };
static double twos[N], tens[N], factorials[N];
static int wrong[N];

int main(void) {
  for (int i = 0; i < N; i++) {
    twos[i] = (double)(1L << i % 60);
    tens[i] = i % 23 ? 10 * tens[i - 1] : 1;
    factorials[i] = i % 23 ? i % 23 * factorials[i - 1] : 1;
  }
#pragma accel
  for (int i = 0; i < N; i++) {
    double x = i;
    float y = (float)(i % 256);
    wrong[i] =
        (log2(twos[i]) != i % 60) + (exp2(i % 60) != twos[i]) +
        (log10(tens[i]) != i % 23) + (exp10(i % 23) != tens[i]) +
        (pow(10, i % 23) != tens[i]) + (pow(-x, 3) != -x * x * x) +
        (pow(x * x, 1.5) != x * x * x) + (cbrt(x * x * x) != x) +
        (hypot(3 * x, 4 * x) != 5 * x) + (tgamma(i % 23 + 1) != factorials[i]) +
        (log2f((float)twos[i]) != (float)(i % 60)) + (powf(y, 3) != y * y * y) +
        (cbrtf(y * y * y) != y) + (hypotf(5 * y, 12 * y) != 13 * y);
  }
  int total = 0;
  for (int i = 0; i < N; i++)
    total += wrong[i];
  printf("%d wrong\n", total);
}
