// A scalar goes by value if it is only read, and otherwise by pointer alone.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

enum { N = 300 };

// CHECK: kernel kernel0(const ptr a, ptr pivot)
// CHECK: kernel kernel1(ptr a, const ptr pivot, value scale)
// CHECK-DAG: place pivot: private, lives in device memory, so passed by pointer and loaded once
// CHECK-DAG: place scale: private, only read, so passed by value
// CHECK: copy 4 bytes _private_pivot[0] <- pivot[0]
// CHECK-NOT: <- pivot[
// CHECK: host
static float shift(float scale, float *a) {
  float pivot;
#pragma accel
  {
    pivot = a[0] + a[N - 1];
    for (int i = 0; i < N; i++)
      a[i] = a[i] * scale - pivot;
  }
  return pivot;
}

int main(void) {
  void *a = FILLED(float, N);
  printf("%g\n", shift(1.5f, a));
  SHOW(float, a, N);
}
