// Which of a region's programs a card is given. The stand-in is an sm_90.
//
// REQUIRES: ptxas
// RUN: %driver
// DEFINE: %{build} = %accel-cc -O1 -ffast-math --accel-targets=cuda %s -o %t
// DEFINE: %{run} = env LD_LIBRARY_PATH=%t.driver ACCEL_DEVICE=cuda ACCEPT_PTX=1 PRINT_PTX=1
//
// Doubles go to tensor cores only where those are fast.
// RUN: %{build}
// RUN: %{run} DOUBLE_RATIO=2 %t 2>&1 | FileCheck %s --check-prefix=HOPPER --implicit-check-not=cubin
// RUN: %{run} DOUBLE_RATIO=64 %t 2>&1 | FileCheck %s --check-prefix=SLOW --implicit-check-not=mma.sync
// HOPPER: .target sm_90
// HOPPER: mma.sync.aligned.m16n8k8.row.col.f64
// SLOW: fma.rn.f64
//
// A GPU that is named gets machine code, with the PTX behind it.
// RUN: %{build} --accel-gpu-arch=sm_90
// RUN: %{run} ACCEPT_CUBIN=1 %t 2>&1 | FileCheck %s --check-prefix=CUBIN --implicit-check-not=.target
// RUN: %{run} %t 2>&1 | FileCheck %s --check-prefixes=CUBIN,PTX
// CUBIN: driver: given a cubin
// PTX: .target sm_90
//
// RUN: %{build} --accel-gpu-arch=sm_80
// RUN: %{run} ACCEPT_CUBIN=1 %t 2>&1 | FileCheck %s --check-prefix=OTHER --implicit-check-not=cubin
// OTHER: .target sm_80

enum { N = 64 };
double a[N][N], b[N][N], c[N][N];

int main(void) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++)
        c[i][j] += a[i][k] * b[k][j];
}
