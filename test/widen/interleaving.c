// Neighbouring fields are loaded and stored together, and transposed.
// RUN: %if x86 %{ %show 8 | FileCheck %s %}
// RUN: %against-scalar 2
// RUN: %against-scalar 16 -march=native

#include "Inputs/lanes.h"

// CHECK-LABEL: @wide_dense(
// CHECK: load <24 x double>
// CHECK: store <24 x double>
// CHECK-LABEL: @wide_partial_dense(
KERNEL(dense, double, 3) {
  out[3 * i + 1] = a[3 * i] * a[3 * i + 2];
  out[3 * i] = a[3 * i + 1];
  out[3 * i + 2] = b[i];
}

// CHECK-LABEL: @wide_records(
// CHECK-COUNT-8: load <4 x float>
// CHECK-COUNT-8: store <2 x float>
// CHECK-LABEL: @wide_partial_records(
KERNEL(records, float, 7) {
  const float *in = a + 7 * i + 3;
  out[7 * i + 6] = in[3] - in[0];
  out[7 * i + 5] = in[1] * 2 + in[2];
}

// CHECK-LABEL: @wide_gathered(
// CHECK-COUNT-8: load <2 x i64>
// CHECK-LABEL: @wide_partial_gathered(
KERNEL(gathered, long, 2) {
  const long *in = a + 2 * ((b[i] & 0xfff) % n);
  out[i] = in[1] * 3 - in[0];
}

KERNEL(bytes, uint8_t, 19) {
#pragma clang loop unroll(full)
  for (int k = 0; k < 19; k++)
    out[19 * i + k] = a[19 * i + 18 - k] + k;
}

// A store may not pass a load that may see it, nor the other way round.
KERNEL(ordered, int, 6) {
  int *own = out + 6 * i;
  own[0] = a[i];
  own[1] = own[b[i] & 1] + 1;
  int first = own[4];
  own[4 + (a[i] & 1)] = b[i];
  own[3] = first - own[5];
}
