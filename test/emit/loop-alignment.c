// A short loop starts where it cannot cross a cache line.
// REQUIRES: x86
// RUN: %accel-cc --accel-targets=cpu -O1 -S %s -o - | FileCheck %s
// CHECK: _avx2_{{.*}}_body:
// CHECK: .p2align 5
// CHECK: _baseline_{{.*}}_body:
// CHECK: .p2align 5

void translate(int n, unsigned char *text, const unsigned char table[256]) {
#pragma accel
  for (int i = 0; i < n; i++)
    text[i] = table[text[i]];
}
