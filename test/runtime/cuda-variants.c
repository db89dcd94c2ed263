// A kernel's variants are timed by events, unless their bits could differ.
//
// REQUIRES: ptxas
// RUN: %driver
// DEFINE: %{build} = %accel-cc -O1 --accel-targets=cuda %s %t.driver/libcuda.so.1 -o %t
// DEFINE: %{run} = env LD_LIBRARY_PATH=%t.driver ACCEPT_PTX=1 ACCEL_DEVICE=cuda %t
// RUN: %{build}
// RUN: %{run} 0.5 | FileCheck %s --check-prefix=FASTER
// RUN: %{run} 3 | FileCheck %s --check-prefix=SLOWER
// RUN: %{build} -ffp-contract=fast
// RUN: %{run} 0.5 | FileCheck %s --check-prefix=LOOSE

// FASTER: the usual variant ran 18 times
// SLOWER: the usual variant ran 99 times
// LOOSE: the usual variant ran 100 times

#include "Inputs/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static float a[1 << 20], timeOfOthers;
static int usualRuns;

static float timeOf(const char *name) {
  static const char *usual;
  if (!usual)
    usual = name;
  usualRuns += strcmp(name, usual) == 0;
  return strcmp(name, usual) == 0 ? 1 : timeOfOthers;
}

int main(int argc, char **argv) {
  timeOfKernel = timeOf;
  timeOfOthers = strtof(argv[1], NULL);
  int n = argc << 19;
#pragma accel data map(tofrom : a)
  for (int run = 0; run < 100; run++) {
#pragma accel
    for (int i = 0; i < n; i++)
      a[i] = a[i] * a[i] + 1;
  }
  printf("the usual variant ran %d times\n", usualRuns);
}
