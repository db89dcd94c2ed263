// Each lane has its own local arrays and aggregates.
// RUN: %if x86 %{ %show 8 | FileCheck %s %}
// RUN: %against-scalar 4
// RUN: %against-scalar 8 -march=native

#include "Inputs/lanes.h"

// CHECK-LABEL: @wide_unrolled(
// CHECK-NOT: alloca
// CHECK-LABEL: @wide_partial_unrolled(
KERNEL(unrolled, double, 1) {
  static const int other[5] = {4, 2, 0, 1, 3};
  double f[5];
  for (int q = 0; q < 5; q++)
    f[q] = a[i] * q + b[i];
  for (int q = 0; q < 5; q++)
    out[i] = out[i] * 3 + f[other[q]];
}

// CHECK-LABEL: @wide_interleaved(
// CHECK: alloca
// CHECK-NOT: {{gather|scatter}}
// CHECK-LABEL: @wide_partial_interleaved(
KERNEL(interleaved, int, 1) {
  int t[50] = {0};
  for (long j = 0; j < n; j++)
    t[j % 47] += a[i] ^ j;
  out[i] = t[n % 50] + t[n % 13];
}

// A small array that data subscripts stays in registers.
// CHECK-LABEL: @wide_sorted(
// CHECK-NOT: scatter
// CHECK-LABEL: @wide_partial_sorted(
KERNEL(sorted, short, 1) {
  short v[9];
  for (int j = 0; j < 9; j++) {
    int k = j;
    short x = a[(i + j) % n];
    for (; k > 0 && v[k - 1] > x; k--)
      v[k] = v[k - 1];
    v[k] = x;
  }
  out[i] = v[4] + v[b[i] & 7];
}

KERNEL(counted, uint8_t, 1) {
  uint8_t few[4] = {0}, many[200] = {0};
  for (int j = 0; j < 9; j++) {
    few[a[(i + j) % n] & 3]++;
    many[b[(i + j) % n] % 200]++;
  }
  out[i] = few[b[i] & 3] * 10 + many[b[i] % 200];
}

KERNEL(mixed, double, 1) {
  struct {
    char tag;
    double value;
  } t[4] = {{1, 2}, {3, a[i]}, {5, 6}, {7, 8}}, u = {9, b[i]};
  t[i & 3] = u;
  out[i] = t[(int)a[i] & 3].tag + t[(int)b[i] & 3].value;
}

typedef struct {
  float x, y, z;
} point;
static point scaled(point p, float s) {
  return (point){p.x * s, p.y + s, p.z - s};
}

// The ABI passes a point as <2 x float> and float.
// CHECK-LABEL: @wide_coerced(
// CHECK-NOT: cttz
// CHECK-LABEL: @wide_partial_coerced(
KERNEL(coerced, float, 3) {
  point p = ((const point *)a)[i];
  ((point *)out)[i] = b[i] > 0 ? scaled(p, b[i]) : p;
}

typedef struct {
  float x, y;
} pair;
static pair swapped(pair p) { return (pair){p.y, p.x}; }

// CHECK-LABEL: @wide_pairs(
// CHECK-NOT: cttz
// CHECK-LABEL: @wide_partial_pairs(
KERNEL(pairs, float, 2) {
  pair p = ((const pair *)a)[i];
  for (int j = 0; j < b[i]; j += 30)
    p = swapped(p);
  ((pair *)out)[i] = p;
}

KERNEL(odd_types, long, 1) {
  long double x = a[i] / 3.0L;
  __int128 y = (__int128)b[i] << 70;
  long sum;
  _Bool over = __builtin_add_overflow(a[i], INT64_MAX - 5, &sum);
  out[i] = (long)(x * 1000) + (long)(y / (a[i] | 1) >> 60) + over;
}
