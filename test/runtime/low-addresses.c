// A box that starts below address 0 may still reach the program's data, which
// is at low addresses without -pie.
//
// RUN: %compare -O1 -no-pie
// RUN: env ACCEL_DEVICE=cpu ACCEL_LOG=1 %t 2>&1 | FileCheck %s
// CHECK: ran on host: what it writes through 'to' may overlap

#include "Inputs/show.h"

enum { N = 1 << 13, Columns = 1 << 10, Rows = 8 };
static unsigned wanted[N], out[N], m[Rows][Columns];

static void pick(unsigned *to, unsigned (*from)[Columns]) {
#pragma accel
  for (int i = 0; i < N; i++)
    if (wanted[i])
      to[N - 1 - i] = from[i - (N - Rows)][0] + 1;
}

static void chain(unsigned (*to)[Columns], unsigned (*from)[Columns]) {
#pragma accel
  for (int i = 0; i < N; i++)
    if (wanted[i])
      to[i - (N - Rows)][0] = from[i - (N - Rows) - 1][0] + 1;
}

int main(void) {
  fill(Rows - 1, wanted + N - Rows + 1, 1);
  chain(m, m);
  show("overlap", Rows * Columns, m[0]);

#pragma accel data map(tofrom : m)
  {
#pragma accel
    for (int i = 0; i < Rows; i++)
      m[i][0] = 7 * i;
    pick(out, m);
  }
  show("resident", N, out);
}
