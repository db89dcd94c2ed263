// A loop that overwrites its own bound touches other bytes than its footprint.
//
// RUN: env MAY_REFUSE=1 %compare -O1 %S/Inputs/step.c
// RUN: env MAY_REFUSE=1 %compare -O1 %S/Inputs/step.c %unseen

#include "Inputs/show.h"

enum { N = 64 };
static unsigned a[N], b[N];

void step(int n, unsigned *out, const unsigned *in);

static void set(const unsigned *count, unsigned *p, unsigned value) {
#pragma accel
  for (long i = 0; i < *count; i++)
    p[i] = value;
}

int main(void) {
  fill(N, b, 1);
  for (unsigned value = 0; value <= N; value += N) {
    a[0] = N / 2;
#pragma accel data map(tofrom : a)
    {
      step(N - 1, a + 1, b);
      set(a, a, value);
    }
    show("a", N, a);
  }
}
