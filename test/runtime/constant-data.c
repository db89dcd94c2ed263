// Read-only data is never written, though its device pointer has been in use.
//
// RUN: env MAY_REFUSE=1 %compare -O1 -w %S/Inputs/step.c
// RUN: env MAY_REFUSE=1 %compare -O1 -w %S/Inputs/step.c %unseen

#include "Inputs/show.h"

enum { N = 4 };
static const unsigned weights[N] = {1, 2, 3, 4};
static unsigned a[N];

void step(int n, unsigned *out, const unsigned *in);

int main(int argc, char **argv) {
  const unsigned *p = weights;
#pragma accel data map(to : weights)
  {
#pragma accel data use_device_ptr(p)
    step(N, a, p);
#pragma accel
    for (int i = 0; i < N; i++)
      printf("%u\n", weights[i]);
#pragma accel if (argc > 1)
    for (int i = 0; i < N; i++)
      a[i] += weights[i];
  }
  show("a", N, a);
}
