// Each call of a device fails in turn, and then its memory runs out.
//
// RUN: %clang -w %s %S/Inputs/step.c -o %t.plain
// RUN: %cc %unseen --accel-strict %s %S/Inputs/step.c -o %t
// RUN: %python %S/Inputs/faults.py %t.plain %t
//
// ACCEL_VERIFY wants memory of its own on the CPU too, but can do without.
// RUN: %t.plain > %t.expected
// RUN: env ACCEL_DEVICE=emu,cpu ACCEL_VERIFY=1 ACCEL_EMU_MEMORY=0 %t | diff %t.expected -

#include "Inputs/show.h"

enum { N = 64 };
static unsigned a[N], b[N], c[N], m[N][N];

void step(int n, unsigned *out, const unsigned *in);

static void severalKernels(const unsigned weights[static 5]) {
  unsigned total = 0, scratch[N];
#pragma accel private(scratch) place(constant : weights)
  {
    for (int i = 0; i < N; i++)
      scratch[i] = a[i] + 1;
    for (int i = 0; i < N - 4; i++)
      for (int k = 0; k < 5; k++)
        c[i] += weights[k] * scratch[i + k];
    for (int i = 0; i < N; i++)
      total += c[i];
    for (int i = 0; i < N; i++)
      for (int j = 1; j < N - 1; j++)
        m[i][j] = total + c[j] + i;
    for (int i = 0; i < N; i++)
      if (c[i] % 2)
        b[i] = total;
  }
}

static void work(void) {
  step(N, a, b);
  severalKernels((unsigned[]){1, 2, 3, 4, 5});
  step(N, b, a);
}

int main(int argc, char **argv) {
  fill(N, a, 1);
  fill(N, b, 2);
  if (argc == 1) {
    work();
  } else {
#pragma accel data map(tofrom : a, c, m)
    {
      work();
#pragma accel update from(c[0 : 1])
      a[0] = c[0];
#pragma accel update to(a[0 : 1])
      work();
    }
  }
  show("a", N, a);
  show("b", N, b);
  show("c", N, c);
  show("m", N * N, m[0]);
}
