// libdevice's functions of doubles are not called with other types.
// REQUIRES: libdevice
// RUN: %accel-cc -O1 -fno-math-errno -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %compare -O1 -fno-math-errno

#include <stdio.h>

int main(void) {
  _Float16 h[8];
  // CHECK: warning: this region has no GPU kernel: 'exp' {{.*}} in this type
#pragma accel
  for (int i = 0; i < 8; i++)
    h[i] = __builtin_expf16(i);
  // CHECK: warning: this region has no GPU kernel: 'fmod' {{.*}} in this type
#pragma accel
  for (int i = 0; i < 8; i++)
    h[i] = __builtin_fmodf16(h[i], 3);
  for (int i = 0; i < 8; i++)
    printf("%g\n", (double)h[i]);
}
