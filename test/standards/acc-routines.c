// Routines of another file: on numbers, on a variable, and with a loop.
//
// RUN: %compare -O2 -fopenacc %S/Inputs/routines.c
// RUN: env ACCEL_DEVICE=emu ACCEL_LOG=1 %t 2>&1 | FileCheck %s

#include <stdio.h>

extern double Offset[4];
#pragma acc declare create(Offset)

#pragma acc routine seq
double square(double X);
double shifted(int I);
#pragma acc routine(shifted) seq
#pragma acc routine vector
void scale(int N, double *Row);

enum { N = 300 };
static double A[N][N];

int main(void) {
  // CHECK: :[[#@LINE+1]]: ran on emu
#pragma acc parallel loop
  for (int I = 0; I < 4; I++)
    Offset[I] = square(I);

  // It reads what the last region has left on the device.
  // CHECK: :[[#@LINE+1]]: ran on {{emu|cpu}}
#pragma acc parallel loop collapse(2)
  for (int I = 0; I < N; I++)
    for (int J = 0; J < N; J++)
      A[I][J] = shifted(I + J);

  // CHECK: :[[#@LINE+1]]: ran on cpu
#pragma acc parallel loop gang
  for (int I = 0; I < N; I++)
    scale(N, A[I]);
  printf("%g %g\n", A[1][2], A[N - 1][N - 2]);
}
