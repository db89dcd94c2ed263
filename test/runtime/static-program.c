// A program that is linked with -static does not try to load the driver.
//
// REQUIRES: ptxas
// UNSUPPORTED: asan
// RUN: %driver
// RUN: %accel-cc -O1 -static %s %S/Inputs/step.c -o %t
// RUN: env LD_LIBRARY_PATH=%t.driver %t 2>&1 | count 0
// RUN: not env LD_LIBRARY_PATH=%t.driver ACCEL_DEVICE=cuda %t 2>&1 | FileCheck %s
// CHECK: error: no CUDA driver (a program that is linked with -static cannot load it)

#include <accel.h>

enum { N = 300000 };
static unsigned a[N], b[N] = {5};

void step(int n, unsigned *out, const unsigned *in);

int main(void) {
  step(N, a, b);
  return accel_device_count() != 0 || a[0] != 5;
}
