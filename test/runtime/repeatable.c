// The clock does not choose between versions whose bits differ.
// RUN: %accel-cc -O2 --accel-targets=cpu %s -lm -o %t
// RUN: env ACCEL_LOG=1 %t 2>&1 | sort -u | FileCheck %s --implicit-check-not=host

#include <math.h>

enum { N = 4000 };
double x[N], sum;

int main(void) {
  for (int call = 0; call < 3000; call++) {
    // CHECK: repeatable.c:[[@LINE+1]]: ran on cpu
#pragma accel reduction(+ : sum)
    for (int i = 0; i < N; i++)
      sum += x[i];
    // CHECK: repeatable.c:[[@LINE+1]]: ran on cpu
#pragma accel
    for (int i = 0; i < N; i++)
      x[i] = cos(x[i]);
  }
}
