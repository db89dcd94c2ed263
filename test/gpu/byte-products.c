// Sums of products of bytes take `dp4a` on the GPUs that have it, but no `mma`.
// RUN: rm -rf %t && %accel-cc -O2 -c --accel-targets=cuda --accel-gpu-arch=sm_52,sm_70 \
// RUN:   --accel-save-temps=%t %s -o %t.o
// RUN: cat %t/*.sm_70.ptx | FileCheck %s
// RUN: cat %t/*.sm_52.ptx | not grep dp4a

#include "Inputs/data.h"

// CHECK-DAG: dp4a.s32.s32
static void rows(int n, signed char a[n][n], signed char b[n][n], int c[n][n]) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[j][k];
}

// The bytes of a column must be packed first.
// CHECK-DAG: dp4a.{{u32.s32|s32.u32}}
static void mixed(int n, unsigned char a[n][n], signed char b[n][n],
                  int c[n][n]) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  for (int n = 64; n < 100; n += 13) {
    unsigned char *a = FILLED(char, n *n), *b = FILLED(char, n *n);
    for (int i = 0; i < n * n; i++)
      a[i] = nextRandom(), b[i] = nextRandom();
    void *c = FILLED(int, n *n);
    rows(n, (void *)a, (void *)b, c);
    mixed(n, (void *)a, (void *)b, c);
    SHOW(int, c, n *n);
  }
}
