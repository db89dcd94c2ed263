// A double that the source rounds to a float and then to a half is rounded
// twice on a GPU, even where products may be contracted.
// DEFINE: %{cc} = %accel-cc -O2 -ffp-contract=fast --accel-strict %s
// DEFINE: %{ptx} = %{cc} -c -o %t.o --accel-targets=cuda --accel-gpu-arch=sm_90 --accel-save-temps=%t.temps
// DEFINE: %{check} = cat %t.temps/*.ptx | FileCheck %s --check-prefix=PTX --implicit-check-not=f16.f64
// RUN: rm -rf %t.temps && %{ptx} && %{check}
// RUN: rm -rf %t.temps && %{ptx} -DHALF=__bf16 && %{check}
// RUN: %{cc} --accel-targets=emu -o %t && env ACCEL_DEVICE=emu %t | FileCheck %s

// PTX: cvt.rn.f32.f64
// PTX: cvt.rn.{{b?}}f16.f32
// CHECK: 0x1p+0

#include <stdio.h>

#ifndef HALF
#define HALF _Float16
#endif

// It is just above a tie, and the first rounding takes the excess away.
double x = 1 + 0x1p-11 + 0x1p-40;
HALF half[64];

int main(void) {
#pragma accel
  for (int i = 0; i < 64; i++)
    half[i] = (HALF)(float)x;
  printf("%a\n", (double)half[9]);
}
