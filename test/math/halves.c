// Halves are computed in float.
// REQUIRES: fma
// RUN: %accel-cc -O1 -fno-math-errno -Werror --accel-targets=cpu,emu,cuda %s -lm -o %t
// RUN: %everywhere %t | FileCheck %s

#include <stdio.h>

int main(void) {
  _Float16 h[4][8];
#pragma accel
  for (int i = 0; i < 8; i++) {
    h[0][i] = __builtin_expf16(i);
    h[1][i] = __builtin_fmodf16(i, 3);
    h[2][i] = __builtin_powf16(i, 3);
    h[3][i] = __builtin_ldexpf16(3, i);
  }
  // CHECK: 148.375 2 125 96
  printf("%g %g %g %g\n", (double)h[0][5], (double)h[1][5], (double)h[2][5],
         (double)h[3][5]);
}
