// What a GPU cannot run is a warning, and the CPU still runs it.
// RUN: %accel-cc -O1 -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %accel-cc -O1 -c %s -o %t.o -Werror -Wno-pass-failed
// RUN: not %accel-cc --accel-targets=cuda --accel-strict -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STRICT
// RUN: env DEVICES=cpu %compare -O1

#include <stdio.h>

int main(void) {
  unsigned long a[8];
  // CHECK: refusals.c:[[@LINE+4]]:{{.*}} warning: this region has no GPU kernel
  // CHECK-SAME: integers of over 64 bits [-Wpass-failed=accel]
  // STRICT: refusals.c:[[@LINE+2]]:{{.*}} error: this region runs as the
  // STRICT-SAME: original code: it divides or converts integers
#pragma accel
  for (int i = 0; i < 8; i++)
    a[i] = ((unsigned __int128)(i + 1) << 70) / (1000 + i);
  printf("%lu\n", a[7]);
}

// RUN: %accel-cc -fsanitize=memory -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MSAN
// MSAN: warning: this region runs as the original code: MemorySanitizer

// RUN: %accel-cc --accel-gpu-arch=sm_10 -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OLD
// OLD: warning: this region runs as the original code: {{.*}} sm_10
