// Regions go on after the program has reset the GPU.
//
// REQUIRES: ptxas
// RUN: %driver
// RUN: %accel-cc -O1 %unseen %cuda-include %s %S/Inputs/step.c %t.driver/libcuda.so.1 -o %t
// DEFINE: %{run} = env LD_LIBRARY_PATH=%t.driver ACCEPT_PTX=1 ACCEL_DEVICE=cuda
// RUN: %{run} %t 2>&1 | FileCheck %s --implicit-check-not=accel:
// CHECK-COUNT-4: driver: started device 0
// RUN: not %{run} %t lose 2>&1 | FileCheck %s --check-prefix=LOST
// LOST: error: the program has reset the GPU; the only current copy of 'a' was on the device

#include "Inputs/driver.h"

#include <accel.h>
#include <assert.h>
#include <cuda.h>

enum { N = 8 };
static unsigned a[N] = {7}, b[N] = {9};

void step(int n, unsigned *out, const unsigned *in);

int main(int argc, char **argv) {
  step(N, a, b);
  cuDevicePrimaryCtxReset(0);
  accel_synchronize();
  step(N, a, b);
  // The stand-in's kernels do nothing, so `a` has only been there and back.
  assert(launches == 2 && loadedModules == 2 && a[0] == 7);

#pragma accel data map(tofrom : a) map(to : b)
  {
    step(N, a, b);
    if (argc == 1) {
#pragma accel update from(a)
    }
    cuDevicePrimaryCtxReset(0);
    step(N, a, b);
    assert(*(unsigned *)contentsOf(accel_device_pointer(b)) == 9);
  }
  assert(launches == 4 && a[0] == 7);

#pragma accel data map(to : a, b)
  {
    step(N, a, b);
    cuDevicePrimaryCtxReset(0);
  }
  step(N, a, b);
}
