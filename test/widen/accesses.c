// Each kind of address gets its own kind of access.
// RUN: %if x86 %{ %show 8 | FileCheck %s %}
// RUN: %against-scalar 2
// RUN: %against-scalar 16 -march=native

#include "Inputs/lanes.h"

// CHECK-LABEL: @wide_contiguous(
// CHECK-DAG: load <8 x double>, {{.*}} !tbaa
// CHECK-DAG: load double
// CHECK: store <8 x double>
// CHECK-LABEL: @wide_partial_contiguous(
// CHECK: @llvm.masked.load.v8f64
// CHECK: @llvm.masked.store.v8f64
KERNEL(contiguous, double, 1) { out[i] = a[i] * b[n / 2]; }

// CHECK-LABEL: @wide_reversed(
// CHECK-NOT: {{gather|scatter}}
// CHECK-LABEL: @wide_partial_reversed(
KERNEL(reversed, float, 1) { out[n - 1 - i] = a[i] - b[n - 1 - i]; }

// CHECK-LABEL: @wide_rgb(
// CHECK: load <12 x i8>
// CHECK: @llvm.masked.store.v24i8
// CHECK-LABEL: @wide_partial_rgb(
KERNEL(rgb, uint8_t, 3) { out[3 * i + 2] = a[3 * i] + 2 * b[3 * i + 2]; }

// CHECK-LABEL: @wide_column(
// CHECK-COUNT-8: load i32
// CHECK-LABEL: @wide_partial_column(
// CHECK: @llvm.masked.gather
KERNEL(column, int, 5) { out[i * 5 + 4] = a[i * (n % 3 + 3) + 4]; }

// CHECK-LABEL: @wide_indirect(
// CHECK: @llvm.masked.gather
KERNEL(indirect, int, 1) { out[i * 7 % n] = a[b[i] < 0 ? -b[i] : b[i]]; }

// CHECK-LABEL: @wide_through_int(
// CHECK-NOT: gather
// CHECK-LABEL: @wide_partial_through_int(
KERNEL(through_int, short, 1) {
  for (int k = 0; k < 2; k++)
    if (i + k < n)
      out[i] += a[i + k];
}

// CHECK-LABEL: @wide_clamped(
// CHECK-DAG: load <8 x i16>
// CHECK-DAG: @llvm.masked.gather
// CHECK-LABEL: @wide_partial_clamped(
KERNEL(clamped, short, 1) {
  int x = (int)i + 2;
  out[i] = a[x >= n ? n - 1 : x] + b[((int)i + (int)n - 1) % (int)n];
}

KERNEL(wrapping, int, 2) {
  out[i] = a[(uint8_t)(i + 200)] + a[(int8_t)i + 128];
  if (i > 0)
    out[n + i] = b[(unsigned)i - 1];
}

KERNEL(one_lane_writes, long, 1) {
  if (i == 70)
    out[3] = a[i];
}

KERNEL(no_lane_reads, int, 1) {
  if (a[i] > 1000)
    out[i] = b[n] + b[n + i] + 5 / (int)(n - n / 1 + b[0] - b[0]);
}

KERNEL(streaming, float, 1) {
  __builtin_prefetch(&a[i + 4000]);
  __builtin_nontemporal_store(a[i], &out[i]);
}

KERNEL(atomic, int, 1) {
  __atomic_fetch_add(&out[a[i] & 3], 1, __ATOMIC_RELAXED);
  __atomic_fetch_add(&out[9], 1, __ATOMIC_RELAXED);
}
