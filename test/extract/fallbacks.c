// What is assumed is tested, and the original code runs where it is false.
// RUN: env ACCEL_STRICT=0 ACCEL_LOG=1 %compare -O1 2>&1 | FileCheck %s

#include "Inputs/cases.h"

static int rows(int n, int pitch, int *a) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i * pitch + j] = a[i * pitch + j] * 3 + i;
  return 0;
}

static int wraps(unsigned char first, unsigned char last, int *a) {
#pragma accel
  for (unsigned char c = first; c != last; c++)
    a[c] += c;
  return 0;
}

static int bound(const int *n, int *a) {
#pragma accel
  for (int i = 0; i < *n; i++)
    a[i] = 9;
  return 0;
}

static int counter;

static int watches(int n, int *a, const int *seen) {
#pragma accel
  for (counter = 0; counter < n; counter++)
    a[counter] = *seen;
  return counter;
}

static int outside(int n, int last, int *a, int *work) {
#pragma accel private(work[0 : 4])
  for (int i = 0; i < n; i++) {
    work[last] = i;
    a[i] = work[last];
  }
  return last < 4 ? 0 : work[last];
}

int main(void) {
  int work[8];
  // CHECK: ran on emu
  CASE(rows(9, 9, A));
  // CHECK-NEXT: ran on host{{.*}}may depend on each other through 'a'
  CASE(rows(9, 8, A));
  // CHECK-NEXT: ran on emu
  CASE(wraps(5, 250, A));
  // CHECK-NEXT: ran on host{{.*}}may wrap around
  CASE(wraps(250, 5, A));
  // CHECK-NEXT: ran on emu
  CASE(bound(B + 1, A));
  // CHECK-NEXT: ran on host
  CASE(bound(A + 2, A));
  // CHECK-NEXT: ran on emu
  CASE(watches(20, A, B));
  // CHECK-NEXT: ran on host{{.*}}writes through 'counter' may overlap
  CASE(watches(20, A, &counter));
  // CHECK-NEXT: ran on emu
  CASE(outside(20, 3, A, work));
  // The next rung does not need the clause.
  // CHECK-NEXT: ran on emu
  CASE(outside(20, 4, A, work));
}
