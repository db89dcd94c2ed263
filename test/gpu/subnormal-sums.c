// A GPU's atomic addition of floats flushes subnormals, so tiny terms avoid it.
//
// RUN: %compare -O1
// RUN: FileCheck %s --check-prefix=SUMS < %t.expected
// RUN: %accel-cc -O1 --accel-targets=cuda --accel-save-temps=%t.cuda -c %s -o %t.o
// RUN: cat %t.cuda/*sm_80.ptx | FileCheck %s
//
// CHECK-DAG: setp.{{.*}}0f0D800000
// CHECK-DAG: atom{{.*}}add.f32
// CHECK-DAG: atom{{.*}}cas.b32

#include <stdio.h>

enum { N = 4000 };

static void add(int n, int bins, float *sum, const float *x, const int *at) {
#pragma accel reduction(+ : sum[0 : bins])
  for (int i = 0; i < n; i++)
    sum[at[i]] += x[i];
}

int main(void) {
  static float x[N], sum[100000] = {0, 0x1p-140f, -0.0f, 0x1p-140f};
  static int at[N];
  const float terms[] = {0x1p-149f, 0, 0, 1};
  for (int i = 0; i < N; i++) {
    at[i] = i % 4;
    x[i] = terms[i % 4];
  }
  add(N, 100000, sum, x, at);
  // SUMS: 0x1.f4p-140 0x1p-140 0x0p+0 0x1.f4p+9
  printf("%a %a %a %a\n", sum[0], sum[1], sum[2], sum[3]);
}
