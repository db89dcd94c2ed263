// A run on the CPU does not search the library path for the CUDA driver.
//
// RUN: %accel-cc -O1 %s -o %t
// RUN: env ACCEL_DEVICE=cpu LD_DEBUG=libs %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=libcuda
// CHECK: find library=libc.so

int squares[1000];

int main(void) {
#pragma accel
  for (int i = 0; i < 1000; i++)
    squares[i] = i * i;
  return squares[999] != 999 * 999;
}
