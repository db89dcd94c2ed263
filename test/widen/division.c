// Integer division is exact, uses SIMD doubles, and never traps in idle lanes.
// RUN: %if x86 %{ %show 8 | FileCheck %s %}
// RUN: %against-scalar 2
// RUN: %against-scalar 8 -march=native

#include "Inputs/lanes.h"

// CHECK-LABEL: @wide_varying(
// CHECK-NOT: sdiv
// CHECK: fdiv <8 x double>
KERNEL(varying, int, 2) {
  if (b[i]) {
    out[i] = a[i] * 21474836 / b[i];
    out[n + i] = (INT32_MIN + 1 + (int)i) % (b[i] * 3);
  }
}

KERNEL(uniform, int, 1) {
  for (int d = -130; d < n; d++)
    if (d)
      out[i] ^= (a[i] * 49 * d / d) ^ (a[i] * 21474836 % d) ^
                ((INT32_MAX - (int)i) / d);
}

KERNEL(without_sign, unsigned, 1) {
  for (unsigned d = 1; d < n; d++)
    out[i] += a[i] / d + a[i] % (b[i] | 1) + a[i] / -d;
}

KERNEL(wide, long, 2) {
  out[i] = (i + 5) % n + i / (b[i] * b[i] + 1);
  if (b[i])
    out[n + i] = a[i] * (1L << 53) / b[i] + (unsigned long)a[i] % n;
}

KERNEL(constant, long, 1) { out[i] = a[i] / 7 + (int)b[i] % 5 + a[i] / -1; }
