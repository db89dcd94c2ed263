// A routine announces its accesses, as all host code in a file with data
// directives does. A kernel's workers must not wait for the runtime there.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc -O1 -DDEFINITIONS -c %s -o definitions.o
// RUN: %cc -O1 %s definitions.o -o program
// RUN: echo 299997 > expected
// RUN: %same emu ./program | FileCheck %s
// CHECK-COUNT-2: ran on emu

#include <stdio.h>

#pragma accel routine
void triple(int *x);
void keep(int n, int *a);

#ifdef DEFINITIONS

void triple(int *x) { *x *= 3; }

void keep(int n, int *a) {
#pragma accel enter data map(alloc : a[0 : n])
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = i;
}

#else

int main(void) {
  static int a[100000], b[100000];
  keep(100000, a);
#pragma accel
  for (int i = 0; i < 100000; i++) {
    int own = a[i];
    triple(&own);
    b[i] = own;
  }
  printf("%d\n", b[99999]);
}

#endif
