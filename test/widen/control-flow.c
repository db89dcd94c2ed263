// Branches on which lanes may disagree become masks; the others stay.
// RUN: %if x86 %{ %show 8 | FileCheck %s %}
// RUN: %against-scalar 4
// RUN: %against-scalar 16 -march=native -g

#include "Inputs/lanes.h"

// CHECK-LABEL: @wide_escape(
// CHECK-NOT: extractelement
// CHECK: fmul <8 x double>
// CHECK-NOT: extractelement
// CHECK: store <8 x double>
KERNEL(escape, double, 1) {
  double x = 0, y = 0;
  int count = 0;
  while (count < n && x * x + y * y <= 4) {
    double t = x * x - y * y + a[i] / 70;
    y = 2 * x * y + b[i] / 90;
    x = t;
    count++;
  }
  out[i] = count + x;
}

// A loop stays uniform under a mask.
// CHECK-LABEL: @wide_uniform_loop(
// CHECK-NOT: gather
// CHECK: load float
// CHECK-NOT: gather
// CHECK-LABEL: @wide_partial_uniform_loop(
KERNEL(uniform_loop, float, 1) {
  float sum = 0;
  if (a[i] > 0)
    for (long j = 0; j < n; j++)
      if (j != i && b[j] > 0)
        sum += b[j] / a[i];
  out[i] = sum;
}

static int find(const int *v, long n, int key) {
  for (long j = 0; j < n; j++) {
    if (v[j] == key)
      return j;
    if (v[j] == key + 1 && j > 50)
      return -j;
  }
  return -1;
}
KERNEL(early_return, int, 1) { out[i] = find(b, n, a[i]); }

KERNEL(nested, int, 1) {
  int sum = 0, j, k = -1;
  for (j = 0; j < 20; j++) {
    if ((a[i] + j) % 3 == 0)
      continue;
    for (k = 0; k < b[i] % 7; k++) {
      if (a[k] > 50 && b[i] > 0)
        break;
      if (a[i] + k == 3 * j)
        goto done;
      sum += k * j;
    }
    if (a[i] > 0 && b[j] > 80)
      break;
  }
  sum ^= 1;
done:
  out[i] = sum * 1000 + j * 10 + k;
}

KERNEL(uniform_exit_under_mask, int, 1) {
  int j = 0;
  for (;; j++)
    if ((a[i] + j) % 4 == 0) {
      if (j > n / 20)
        break;
      out[i]++;
    }
  out[i] += j * 100;
}

KERNEL(triangle, double, 1) {
  for (long j = i + 1; j < n; j++)
    out[i] += a[j] * b[j - i];
}

KERNEL(switches, int, 1) {
  int r = 0;
  for (int j = 0; j < n % 9; j++)
    switch (j & 1 ? a[i] % 5 : b[j] % 3) {
    case 0:
      r += 3;
    case 1:
      r *= 2;
      break;
    case -2:
      continue;
    default:
      out[i] += r--;
    }
  out[i] += r;
}

// CHECK-LABEL: @wide_irreducible(
// CHECK-NOT: phi <8 x
// CHECK-LABEL: @wide_partial_irreducible(
KERNEL(irreducible, int, 1) {
  int x = a[i];
  if (b[i] > 0)
    goto inside;
  while (x < 150) {
    out[i] ^= x;
  inside:
    x += 1 + (out[i] & 3);
  }
}

static int gcd(int x, int y) { return y ? gcd(y, x % y) + 0 * x : x; }
KERNEL(recursive, int, 1) { out[i] = gcd(a[i], b[i]); }
