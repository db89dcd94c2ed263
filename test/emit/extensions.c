// Every variant may use the extensions that the file is compiled with.
// REQUIRES: x86
// RUN: %accel-cc --accel-targets=cpu -mtbm -O1 -S %s -o - | FileCheck %s
// CHECK: _avx512_{{.*}}_body:
// CHECK: bextrl $1028
// CHECK: _avx2_{{.*}}_body:
// CHECK: bextrl $1028
// CHECK: _baseline_{{.*}}_body:
// CHECK: bextrl $1028

void extract(int n, unsigned *x) {
#pragma accel
  for (int i = 0; i < n; i++)
    x[i] = __builtin_ia32_bextri_u32(x[i], 1028);
}
