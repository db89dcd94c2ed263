// A small table that a warp reads at one index goes to constant memory.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan
// RUN: %compare -O1 --accel-no-constant --accel-no-shared
// RUN: FileCheck --check-prefix=OFF --implicit-check-not={constant,shared} %s < %t.plan

#include "Inputs/data.h"

enum { N = 300, TAPS = 12 };

// CHECK-LABEL: target
// CHECK: kernel kernel0(const ptr in, ptr out)
// CHECK: place taps: constant, 12 floats, only read, at the same index
// CHECK: host
// CHECK: copy 48 bytes _constant_taps{{.*}} <- taps[0]
// OFF: place taps: global
static void uniform(float *in, float taps[TAPS], float *out) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int k = 0; k < TAPS; k++)
      out[i] += taps[k] * in[i + k];
}

// Threads that read different entries would take turns.
// CHECK-LABEL: target
// CHECK-NOT: taps: constant
// CHECK: host
static void divergent(float taps[TAPS], float *out) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int k = 0; k < TAPS; k++)
      out[i] += taps[(i + k) % TAPS] * k;
}

// The device has only the entries that are read, and so they are copied singly.
// CHECK-LABEL: target
// CHECK: place taps: constant
// CHECK: host
// CHECK: for _slot
static void partial(int n, float taps[TAPS], float *out) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int k = 0; k < TAPS && k < n; k++)
      out[i] = out[i] * 0.5f + taps[k];
}

int main(void) {
  void *in = FILLED(float, N + TAPS), *out = FILLED(float, N);
  for (int n = 5; n < 20; n += 10) {
    void *taps = FILLED(float, TAPS);
    uniform(in, taps, out);
    divergent(taps, out);
    partial(n, taps, out);
  }
  SHOW(float, out, N);
}
