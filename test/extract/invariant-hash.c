// Many rounds of arithmetic on a value that is known on entry compile quickly.
// RUN: %compare -O1

#include "Inputs/cases.h"

#define FOUR(x) x, x, x, x
#define SIXTEEN(x) FOUR(x), FOUR(x), FOUR(x), FOUR(x)

static unsigned next(unsigned x) {
  x ^= x << 13;
  x ^= x >> 17;
  x ^= x << 5;
  return x;
}

static int warm_up(unsigned seed, int *a) {
#pragma accel
  for (int i = 0; i < 9; i++) {
    unsigned state = seed;
    SIXTEEN(state = next(state));
    a[i] = (int)(state >> 8) + i;
  }
  return a[3];
}

static int squares(unsigned long base, int *a) {
#pragma accel
  for (int i = 0; i < 9; i++) {
    unsigned long x = base;
    SIXTEEN(x *= x);
    a[i] = (int)(x >> 40) + i;
  }
  return a[3];
}

int main(void) {
  CASE(warm_up(1, A));
  CASE(squares(3, A));
}
