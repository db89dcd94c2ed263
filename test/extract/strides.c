// A loop that steps by a variable may test for its end with `!=`.
// RUN: %compare -O1
// RUN: env ACCEL_STRICT=0 %compare -O1 -DMISSES

#include "Inputs/cases.h"

static long pixels(unsigned char *data, int n, int c, int *out) {
  unsigned char *p = data;
#pragma accel
  for (; p != data + n * c; p += c)
    *out++ = p[0] + p[1];
  return p - data;
}

static int downwards(int i, int end, int step, int *a) {
#pragma accel
  for (; end != i && i > 0; i -= step)
    a[i] = i;
  return i;
}

int main(void) {
#ifdef MISSES
  CASE(downwards(50, 10, 3, A));
  CASE(pixels(Bytes + 100, 9, -3, A));
  CASE(pixels(Bytes, 9, 0, A));
#else
  CASE(pixels(Bytes, 50, 3, A));
  CASE(pixels(Bytes, 0, 4, A));
  CASE(downwards(50, 11, 3, A));
  CASE(downwards(50, 59, 3, A));
#endif
}
