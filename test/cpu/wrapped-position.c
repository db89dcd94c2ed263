// A position that wraps around cannot break ties.
//
// RUN: %accel-cc -O2 --accel-targets=cpu,emu %s -o %t
// RUN: env ACCEL_DEVICE=cpu %t | FileCheck %s
// RUN: env ACCEL_DEVICE=emu %t | FileCheck %s
// CHECK: 4294967293 2147483645

#include <stdio.h>

static int a[1000];

int main(void) {
  a[497] = a[502] = -1;
  unsigned below = 7;
  int least = 0;
#pragma accel
  for (int i = -500; i < 500; i++)
    if (a[i + 500] < least) {
      least = a[i + 500];
      below = i;
    }

  int past = 7;
  long first = 2147483648L - 500;
  least = 0;
#pragma accel
  for (long i = first; i < first + 1000; i++)
    if (a[i - first] < least) {
      least = a[i - first];
      past = (int)i;
    }
  printf("%u %d\n", below, past);
}
