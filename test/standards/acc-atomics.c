// An update is a reduction, which a GPU can run. The rest is atomic on the CPU.
//
// RUN: %accel-cc -O2 -fopenacc --accel-targets=cpu,emu %s -o %t
// RUN: env ACCEL_DEVICE=cpu %t | FileCheck %s
// RUN: env ACCEL_DEVICE=emu ACCEL_LOG=1 %t 2>%t.log | FileCheck %s
// RUN: FileCheck --check-prefix=LOG %s < %t.log

#include <stdio.h>
#include <stdlib.h>

enum { N = 200000 };

#pragma acc routine seq
static void add(long *To, long Amount) {
#pragma acc atomic
  *To += Amount;
}

static int Calls;
static int next(void) { return ++Calls; }

int main(void) {
  int *Bin = malloc(N * sizeof *Bin), *Counts = calloc(16, sizeof *Counts);
  double *Weights = calloc(16, sizeof *Weights);
  for (int I = 0; I < N; I++)
    Bin[I] = I * 7 % 16;

  // LOG: :[[#@LINE+1]]: ran on emu
#pragma acc parallel loop copy(Weights[0 : 16])
  for (int I = 0; I < N; I++) {
#pragma acc atomic update
    Weights[Bin[I]] += 0.5;
  }
  // LOG: :[[#@LINE+1]]: ran on emu
#pragma acc parallel loop
  for (int I = 0; I < N; I++) {
#pragma acc atomic
    Counts[Bin[I]]++;
  }
  printf("%g %d\n", Weights[3], Counts[5]);
  // CHECK: 6250 12500

  int Used = 0;
  char *Seen = calloc(N, 1);
  // LOG: :[[#@LINE+1]]: ran on cpu
#pragma acc parallel loop copy(Used)
  for (int I = 0; I < N; I++) {
    int Slot;
#pragma acc atomic capture
    Slot = Used++;
    Seen[Slot] = 1;
  }
  int Distinct = 0;
  for (int I = 0; I < N; I++)
    Distinct += Seen[I];
  printf("%d %d\n", Used, Distinct);
  // CHECK: 200000 200000

  long Totals[2] = {0};
  // LOG: :[[#@LINE+1]]: ran on cpu
#pragma acc parallel loop
  for (int I = 0; I < N; I++)
    add(&Totals[I % 2], 3);
  printf("%ld\n", Totals[1]);
  // CHECK: 300000

  int Old, Value = 10, Read;
#pragma acc atomic capture
  {
    Old = Value;
    Value = next() - Value;
  }
#pragma acc atomic read
  Read = Value;
  printf("%d %d %d\n", Old, Read, Calls);
  // CHECK: 10 -9 1
  free(Bin), free(Counts), free(Weights), free(Seen);
}
