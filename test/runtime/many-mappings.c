// 100,000 live mappings, each with a buffer on the device. With look-ups in
// linear time, this would take minutes.
//
// RUN: %compare -O1 %S/Inputs/step.c

#include "Inputs/show.h"

enum { Count = 100000, N = 4 };
static unsigned a[Count][N], in[N] = {1, 2, 3, 4};

void step(int n, unsigned *out, const unsigned *in);

static unsigned *shuffled(long i) { return a[i * 7919 % Count]; }

int main(void) {
  fill(Count * N, a[0], 1);
  for (int i = 0; i < Count; i++) {
    unsigned *p = shuffled(i);
#pragma accel enter data map(to : p[0 : N])
  }
  for (int i = 0; i < Count; i++)
    step(N, a[i], in);
  for (int i = 0; i < Count; i++) {
    unsigned *p = shuffled(i);
#pragma accel exit data map(from : p[0 : N])
  }
  show("a", Count * N, a[0]);
}
