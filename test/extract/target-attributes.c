// Kernels are compiled for the file's processor, whatever a helper's attributes
// say.
// REQUIRES: x86
// RUN: %accel-cc -O2 --accel-targets=cpu -Wno-pass-failed -Rpass-missed=accel \
// RUN:   -Xclang -verify -Xclang -verify-ignore-unexpected=note,remark %s -o %t
// RUN: env ACCEL_DEVICE=cpu ACCEL_LOG=1 %t 2>&1 | FileCheck %s
// RUN: %accel-cc -O2 --accel-targets=cpu -mbmi2 -S %s -o - -Wno-pass-failed \
// RUN:   | FileCheck %s --check-prefix=BMI

#include <stdio.h>

__attribute__((target("default"))) static int versioned(int x) { return x; }
__attribute__((target("sse3"))) static int versioned(int x) { return -x; }

__attribute__((target_clones("sse3", "default"))) static int cloned(int x) {
  return 2 * x;
}

__attribute__((target("bmi2"))) static unsigned spread(unsigned x) {
  // expected-remark@+1 {{needs the processor feature 'bmi2'}}
  return __builtin_ia32_pdep_si(x, 0x55555555);
}

// BMI: _interleave_{{.*}}_body:
// BMI: pdep
void interleave(int n, unsigned *a) {
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = spread(a[i]);
}

int main(void) {
  static int a[100];
  // CHECK: ran on host
#pragma accel
  for (int i = 0; i < 100; i++)
    // expected-remark@+1 {{'versioned' has a definition for each processor}}
    a[i] = versioned(i);
  // CHECK: ran on cpu
#pragma accel
  for (int i = 0; i < 100; i++)
    a[i] = cloned(a[i]);
  // CHECK: -198
  printf("%d\n", a[99]);
}
