// Running out of memory at a launch sends only that run to the CPU.
//
// REQUIRES: ptxas
// RUN: %driver
// RUN: %accel-cc -O1 %cuda-include %s %S/Inputs/step.c %t.driver/libcuda.so.1 -o %t
// RUN: env LD_LIBRARY_PATH=%t.driver ACCEPT_PTX=1 ACCEL_DEVICE=cuda,cpu ACCEL_LOG=1 %t 2>&1 \
// RUN:   | FileCheck %s

#include "Inputs/driver.h"

#include <cuda.h>

static unsigned a[1], b[1] = {5};

void step(int n, unsigned *out, const unsigned *in);

int main(void) {
  // CHECK: warning: cuLaunchKernel failed
  // CHECK-NEXT: ran on cpu
  launchResult = CUDA_ERROR_OUT_OF_MEMORY;
  step(1, a, b);
  // CHECK-NEXT: ran on cuda
  launchResult = CUDA_SUCCESS;
  step(1, a, b);
  return a[0] != 5;
}
