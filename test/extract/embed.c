// One `#embed` stands for many elements.
// RUN: %compare -O1 -std=c23
// RUN: %accel-cc -std=c23 -DMUTABLE -Rpass-missed=accel -c -o %t.o %s 2>&1 | FileCheck %s

#include "Inputs/cases.h"

// CHECK: '#embed' cannot run in a kernel; make the array const
static int lookup(int n, int *a) {
#pragma accel
  for (int i = 0; i < n; i++) {
#ifndef MUTABLE
    const
#endif
        int letters[] = {
#embed __FILE__ limit(8)
        };
    a[i] = B[letters[i % 8]];
  }
  return a[3];
}

int main(void) { CASE(lookup(70, A)); }
