// Products of bytes and of halves run on tensor cores, however their factors lie
// in memory.
// RUN: %compare -O1 && FileCheck %s < %t.plan
// RUN: %compare -O1 --accel-gpu-arch=sm_75 -DFEW && FileCheck %s --check-prefix=TURING < %t.plan
// RUN: rm -rf %t.cuda && %accel-cc -O1 -c --accel-targets=cuda --accel-gpu-arch=sm_75,sm_80 -DFEW \
// RUN:   --accel-save-temps=%t.cuda %s -o %t.o
// RUN: cat %t.cuda/*.sm_80.ptx | FileCheck %s --check-prefix=PTX

// TURING: by m8n8k16
// TURING: by m16n8k8

// PTX-DAG: ldmatrix.sync.aligned.m8n8.x4.shared.b16
// PTX-DAG: ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16
// PTX-DAG: mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32
// PTX-DAG: mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32

#include "Inputs/data.h"

// There are partial tiles, and a partial strip.
enum { N = 70, M = 45, L = 83 };

#define PRODUCT(TERM)                                                          \
  for (int i = 0; i < N; i++)                                                  \
    for (int j = 0; j < M; j++)                                                \
      for (int k = 0; k < L; k++)                                              \
        c[i][j] += (TERM);

// CHECK-LABEL: target
// CHECK: by m16n8k32 _private_c[0] += i8 _shared_a{{.*}} * i8 _shared_b
static void bytes(signed char a[N][L], signed char b[M][L], int c[N][M]) {
#pragma accel
  PRODUCT(a[i][k] * b[j][k])
}

// CHECK-LABEL: target
// CHECK: by m16n8k16 _private_c[0] += f16 _shared_a{{.*}} * f16 _shared_b
static void halves(_Float16 a[N][L], _Float16 b[L][M], float c[N][M]) {
#pragma accel reduction(+ : c[0 : N][0 : M])
  PRODUCT((float)a[i][k] * b[k][j])
}

#ifndef FEW
// CHECK-LABEL: target
// CHECK: += u8 _shared_a{{.*}} * i8 _shared_b
static void mixed(unsigned char a[L][N], signed char b[L][M],
                  unsigned c[N][M]) {
#pragma accel
  PRODUCT(b[k][j] * (int)a[k][i])
}

// CHECK-LABEL: target
// CHECK: += bf16 _shared_{{.*}} * bf16 _shared_
static void brain(__bf16 a[L][N], __bf16 b[M][L], float c[N][M]) {
#pragma accel reduction(+ : c[0 : N][0 : M])
  PRODUCT((float)a[k][i] * (float)b[j][L - 1 - k])
}

// The first sum must keep its order, the second rounds each product to a half,
// and the third does not multiply the bytes that are in memory.
// CHECK-LABEL: target
// CHECK-NOT: {{ mma }}
static void ordered(_Float16 a[N][L], _Float16 b[L][M], float c[N][M]) {
#pragma accel
  PRODUCT((float)a[i][k] * (float)b[k][j])
}

static void rounded(_Float16 a[N][L], _Float16 b[L][M], float c[N][M]) {
#pragma accel reduction(+ : c[0 : N][0 : M])
  PRODUCT((_Float16)(a[i][k] * b[k][j]))
}

static void recast(signed char a[N][L], signed char b[M][L], int c[N][M]) {
#pragma accel
  PRODUCT((unsigned char)a[i][k] * b[j][k])
}
#endif

static void *randomBytes(int size) {
  unsigned char *all = FILLED(char, size);
  for (int i = 0; i < size; i++)
    all[i] = nextRandom();
  return all;
}

// Not every C library can convert to them.
static void *smallBrainFloats(int size) {
  unsigned short *all = FILLED(short, size);
  for (int i = 0; i < size; i++)
    all[i] = 0x4000 + 0x20 * all[i];
  return all;
}

int main(void) {
  void *a = randomBytes(N * L), *b = randomBytes(M * L);
  void *x = FILLED(_Float16, N *L), *y = FILLED(_Float16, M *L);
  void *c = FILLED(int, N *M), *z = FILLED(float, N *M);
  bytes(a, b, c);
  halves(x, y, z);
#ifndef FEW
  mixed(a, b, c);
  brain(smallBrainFloats(N * L), smallBrainFloats(M * L), z);
  ordered(x, y, z);
  rounded(x, y, z);
  recast(a, b, c);
#endif
  SHOW(int, c, N *M);
  SHOW(float, z, N *M);
}
