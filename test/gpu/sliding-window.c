// A subscript that moves with a long loop has a small footprint, if a short loop
// slides along with it.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

static void filter(int m, int n, unsigned *out, const unsigned *a,
                   unsigned (*w)[3]) {
#pragma accel
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = j; k < j + 3; k++)
        out[i] = out[i] * 3 + w[i][k - j] * a[k];
}

// CHECK: place w: shared, {{.*}} integers, as the place clause asks
static void requested(int m, int n, unsigned *out, const unsigned *a,
                      unsigned (*w)[3]) {
#pragma accel place(shared : w)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = j; k < j + 3; k++)
        out[i] = out[i] * 3 + w[i][k - j] * a[k];
}

int main(void) {
  enum { M = 300, N = 100 };
  void *out = FILLED(unsigned, M), *a = FILLED(unsigned, N + 2);
  void *w = FILLED(unsigned, M * 3);
  filter(M, N, out, a, w);
  requested(M, N, out, a, w);
  SHOW(unsigned, out, M);
}
