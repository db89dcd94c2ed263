// Scratch arrays are no arguments, unless they are too large for a thread.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

// CHECK: transfer window
// CHECK-NOT: {{touched|live-in|written}}
// CHECK: readable
// CHECK: kernel kernel0(const ptr in, ptr out)
// CHECK: place window: private, 4 integers for each thread; no value enters
// CHECK-NOT: for _d
// CHECK-LABEL: host
static void small(int *in, int *out) {
  int window[4];
#pragma accel
  for (int i = 0; i < 500; i++) {
    for (int k = 0; k < 4; k++)
      window[k] = in[i + k] ^ i;
    out[i] = window[0] * window[3] - window[1] + window[2];
  }
}

// CHECK: place row: global, a run-time number of integers for each thread
// CHECK-LABEL: host
// CHECK: allocate global
static void large(int m, int *in, int *out) {
  int row[m];
#pragma accel private(row)
  for (int i = 0; i < 300; i++) {
    row[0] = in[i];
    for (int k = 1; k < m; k++)
      row[k] = (row[k - 1] * 3 + in[i + k]) % 101;
    for (int k = m - 1; k >= 0; k--)
      out[i] = (out[i] * 5 + row[k]) % 1009;
  }
}

int main(void) {
  void *in = FILLED(int, 600), *out = FILLED(int, 500);
  small(in, out);
  large(90, in, out);
  SHOW(int, out, 500);
}
