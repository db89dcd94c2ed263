// A double-precision product takes the matrix instructions if it may be reordered
// and fused.
// RUN: %compare -O1 -ffp-contract=off && not grep " mma " %t.plan
// RUN: %compare -O1 -ffp-contract=fast
// RUN: FileCheck %s < %t.plan
// RUN: %compare -O1 -ffp-contract=fast --accel-gpu-arch=sm_90 && grep -q m16n8k8 %t.plan
// RUN: %compare -O1 -ffp-contract=fast --accel-gpu-arch=sm_70
// RUN: FileCheck --check-prefix=OLD --implicit-check-not={+=,async} %s < %t.plan

#include "Inputs/data.h"

enum { N = 70, M = 45, L = 53 };

// CHECK-LABEL: target
// CHECK: mma {{.*}} _private_c[0] += f64 _shared_a[{{.*}} * f64 _shared_b[
// OLD: place a: shared
static void reordered(double a[N][L], double b[M][L], double c[N][M]) {
#pragma accel reduction(+ : c[0 : N][0 : M])
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++)
      for (int k = 0; k < L; k++)
        c[i][j] += b[j][k] * a[i][k];
}

// CHECK-LABEL: target
// CHECK-NOT: {{ mma }}
// CHECK: host
static void inOrder(double a[N][L], double b[M][L], double c[N][M]) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++)
      for (int k = 0; k < L; k++)
        c[i][j] += b[j][k] * a[i][k];
}

int main(void) {
  void *a = FILLED(double, N *L), *b = FILLED(double, M *L),
       *c = FILLED(double, N *M);
  reordered(a, b, c);
  inOrder(a, b, c);
  SHOW(double, c, N *M);
}
