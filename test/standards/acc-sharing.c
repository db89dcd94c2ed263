// OpenACC's data-sharing rules, where they differ from serial C.
//
// RUN: %accel-cc -O2 -fopenacc -Werror --accel-targets=cpu,emu %s -o %t
// RUN: env ACCEL_DEVICE=cpu %t | FileCheck %s
// RUN: env ACCEL_DEVICE=emu %t | FileCheck %s
// RUN: env ACCEL_DEVICE=host %t | FileCheck %s

#include <stdio.h>
#include <stdlib.h>

enum { N = 5000 };
static int A[N], Global = 7;

static long sum(void) {
  long Total = 0;
  for (int I = 0; I < N; I++)
    Total += A[I];
  return Total;
}

static void scalars(void) {
  int I = -1, Temporary = -2, Copied = -3;
#pragma acc parallel loop
  for (I = 0; I < N; I++) {
    Temporary = I % 3;
    Global = Temporary;
    A[I] = Global;
  }
  printf("parallel: %d %d %d %ld\n", I, Temporary, Global, sum());
  // CHECK: parallel: -1 -2 7 4999

#pragma acc kernels loop
  for (I = 0; I < N; I++) {
    Temporary = I;
    A[I] = Temporary;
  }
  printf("kernels: %d %d\n", I, Temporary);
  // CHECK: kernels: -1 4999

#pragma acc data copy(Copied)
#pragma acc serial
  {
    Temporary = 1;
    Copied = Temporary + 1;
  }
  printf("visible clause: %d %d\n", Temporary, Copied);
  // CHECK: visible clause: 4999 2
}

static void arrays(void) {
  int Row[4] = {1, 2, 3, 4}, *Heap = calloc(4, sizeof *Heap);
  Heap[2] = 5;
#pragma acc parallel loop private(Row)
  for (int I = 0; I < N; I++) {
    for (int K = 0; K < 4; K++)
      Row[K] = K;
    A[I] = Row[I % 4];
  }
  printf("private: %d %ld\n", Row[3], sum());
  // CHECK: private: 4 7500

#pragma acc parallel firstprivate(Row, Heap[1 : 3])
  {
    Row[0] += 10;
    Heap[2] += 100;
#pragma acc loop
    for (int I = 0; I < N; I++)
      A[I] = Row[0] + Heap[2];
  }
  printf("firstprivate: %d %d %d\n", Row[0], Heap[2], A[N - 1]);
  // CHECK: firstprivate: 1 5 116

  // Each gang has its own, so the loop's iterations may share it.
#pragma acc parallel private(Heap[0 : 4])
#pragma acc loop gang
  for (int I = 0; I < N; I++) {
#pragma acc loop vector
    for (int K = 0; K < 4; K++)
      Heap[K] = I + K;
    A[I] = Heap[(I + 1) % 4] - I;
  }
  printf("gang-private: %d %ld\n", Heap[2], sum());
  // CHECK: gang-private: 5 7500
  free(Heap);
}

static void reductions(void) {
  double Outer = 1, Inner = -1;
  int Found = 0;
#pragma acc parallel
  {
#pragma acc loop gang reduction(+ : Outer)
    for (int I = 0; I < N; I++) {
      Inner = 0;
#pragma acc loop vector reduction(+ : Inner)
      for (int K = 0; K < 8; K++)
        Inner += K;
      Outer += Inner;
    }
  }
#pragma acc parallel loop reduction(|| : Found)
  for (int I = 0; I < N; I++)
    if (I == 77)
      Found = 1;
  printf("reductions: %g %g %d\n", Outer, Inner, Found);
  // CHECK: reductions: 140001 -1 1
}

/// A value that passes between iterations keeps them in order.
static void carried(void) {
  int Running = 0;
#pragma acc parallel loop num_gangs(1)
  for (int I = 0; I < N; I++)
    A[I] = Running++;
  printf("carried: %d %d\n", Running, A[N - 1]);
  // CHECK: carried: 0 4999
}

#pragma acc routine gang
static void throughScratch(int *Scratch) {
#pragma acc loop gang
  for (int I = 0; I < N; I++) {
    for (int K = 0; K < 8; K++)
      Scratch[K] = I + K;
    A[I] = Scratch[(I + 3) % 8] - I;
  }
}

static void hidden(void) {
  int Scratch[8], Width = 1;
#pragma acc parallel private(Scratch)
  throughScratch(Scratch);
  printf("behind a pointer: %ld\n", sum());
  // CHECK: behind a pointer: 17500

#pragma acc parallel loop private(Width)
  for (int I = 0; I < 50; I++) {
    Width = 100;
    ((int (*)[Width])A)[I][1] = -I;
  }
  printf("in a type: %d %d\n", Width, A[701]);
  // CHECK: in a type: 1 -7
}

int main(void) {
  scalars();
  arrays();
  reductions();
  carried();
  hidden();
}
