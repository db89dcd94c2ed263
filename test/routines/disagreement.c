// A caller runs its original code if a definition is not what it has assumed.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc -O1 -DDEFINITIONS -c %s -o definitions.o
// RUN: %cc -O1 %s definitions.o -o program
// RUN: echo 1999 999 > expected
// RUN: %same cpu ./program | FileCheck %s

#ifdef DEFINITIONS

#include <assert.h>

#pragma accel routine
int checked(int x) {
  assert(x > 0);
  return x;
}

#pragma accel routine
long twice(long x) { return 2 * x; }

#pragma accel routine
void count(long address) { ++*(int *)address; }

#else

#include <stdio.h>

#pragma accel routine
int twice(long x);
#pragma accel routine
int checked(int x);
#pragma accel routine
void count(long address);

int main(void) {
  static int a[1000], total;
  // CHECK: :[[@LINE+1]]: ran on host: 'twice' was compiled with another type
#pragma accel
  for (int i = 0; i < 1000; i++)
    a[i] = twice(i) + 1;
  // CHECK: :[[@LINE+1]]: ran on host: 'count' follows or stores pointers
#pragma accel
  for (int i = 1; i < 1000; i++)
    count((long)&total);
  // CHECK: :[[@LINE+1]]: ran on host: 'checked' may throw or end the program
#pragma accel
  for (int i = 0; i < 1000; i++)
    a[i] = checked(a[i]);
  printf("%d %d\n", a[999], total);
}

#endif
