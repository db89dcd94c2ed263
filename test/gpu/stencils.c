// A thread loads vectors, and marches along the outermost dimension of a stencil.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

// CHECK: summary i, j in tiles of 16×128, on 128 threads that each run 16
// CHECK: place in: global, already coalesced, and mostly reused in registers
// Six rows are read for the four that are written.
// CHECK-COUNT-6: copy 16 bytes _private_fragment{{.*}} <- in[
// CHECK-NOT: copy 16 bytes _private_fragment{{.*}} <- in[
// CHECK-COUNT-4: copy 16 bytes out[
// CHECK: kernel
static void smooth(int n, int m, float in[n][m], float out[n][m]) {
#pragma accel
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++)
      out[i][j] =
          in[i][j] + in[i - 1][j] - in[i + 1][j] + in[i][j - 1] * in[i][j + 1];
}

int main(void) {
  // Rows that are aligned, rows that are not, and a start that is not.
  static const int sizes[][3] = {{700, 800, 0}, {700, 801, 0}, {700, 800, 1}};
  for (int s = 0; s < 3; s++) {
    int n = sizes[s][0], m = sizes[s][1];
    float *in = FILLED(float, n *m + 1), *out = FILLED(float, n *m);
    smooth(n, m, (void *)(in + sizes[s][2]), (void *)out);
    SHOW(float, out, n *m);
  }
}
