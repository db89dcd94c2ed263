// By default a tiled kernel gets PTX with `cp.async`, and a twin without. Each
// is one valid module, though its kernels are compiled apart.
// REQUIRES: ptxas
// RUN: rm -rf %t && %accel-cc -O2 -c --accel-targets=cuda --accel-save-temps=%t %s -o %t.o
// RUN: cat %t/*.sm_80.ptx | FileCheck %s --check-prefixes=CHECK,NEW --implicit-check-not=.target --implicit-check-not=w0
// RUN: cat %t/*.sm_52.ptx | FileCheck %s --check-prefixes=CHECK,OLD --implicit-check-not=.target --implicit-check-not=cp.async
// RUN: ptxas -arch sm_80 %t/*.sm_80.ptx -o %t.cubin
// RUN: ptxas -arch sm_75 %t/*.sm_52.ptx -o %t.cubin

#include <stdio.h>

// NEW: .target sm_80
// OLD: .target sm_52
// CHECK: .entry product_{{[0-9]+}}_kernel0
// NEW: cp.async.c{{[ag]}}.shared.global
// OLD: st.shared.{{.*}}w0
// CHECK: .entry product_{{[0-9]+}}_kernel1
static void product(int n, float a[n][n], float b[n][n], float c[n][n]) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  static float a[150 * 150], b[150 * 150], c[150 * 150];
  for (int n = 148; n <= 150; n++) {
    for (int i = 0; i < n * n; i++)
      a[i] = (float)(i % 7), b[i] = (float)(i % 5), c[i] = 0;
    product(n, (void *)a, (void *)b, (void *)c);
    unsigned long digest = 0;
    for (int i = 0; i < n * n; i++)
      digest = digest * 131 + (unsigned long)c[i];
    printf("%lx\n", digest);
  }
}
