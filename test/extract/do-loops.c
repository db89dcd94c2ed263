// A `do` loop counts like any other, and runs at least once.
// RUN: %compare -O1
// RUN: env ACCEL_STRICT=0 %compare -O1 -DWRAPS

#include "Inputs/cases.h"

static int filter(unsigned n, unsigned short taps, const int *in, int *out) {
  const int *x, *w;
  unsigned k;
#pragma accel
  while (n--) {
    int sum = 0;
    x = in++, w = C, k = taps;
    do
      sum += *x++ * *w++;
    while (--k);
    *out++ = sum;
  }
  return 0;
}

static int upwards(int i, int n, int step, int *a) {
#pragma accel
  do {
    a[i] = i;
    i += step;
    B[i] = -i;
  } while (i < n);
  return i;
}

static unsigned postfix(unsigned k, int *a) {
  int *p = a;
#pragma accel
  do
    *p++ = k;
  while (k--);
  return k - (p - a);
}

static int prefix(unsigned char k, int *a) {
#pragma accel
  do {
    if (k % 3 == 0 || B[k] < 0)
      continue;
    a[k] += k;
  } while (--k > 2);
  return k;
}

static int triangle(int n, int *a) {
  int j = -1, total = 0;
#pragma accel
  for (int i = 0; i < n; i++) {
    j = 2;
    do
      a[i * 40 + j] = total++;
    while (++j < i);
  }
  return j * 1000 + total;
}

static int readsWrapped(unsigned char k, int *a) {
#pragma accel
  for (int i = 0; i < 4; i++) {
    unsigned char u = k;
    while (u--, u > 200)
      a[i * 300 + u]++;
    u = k;
    do
      a[i * 300 + u]++;
    while (u--, u > 200);
  }
  return 0;
}

static int searches(int n, int *a) {
#pragma accel
  for (int i = 0; i < n; i++) {
    int k = 0, *p;
    do
      p = B + i + k++;
    while (k < 5 && *p > 0);
    a[i] = k;
  }
  return 0;
}

int main(void) {
#ifdef WRAPS
  CASE(readsWrapped(0, A));
  CASE(prefix(0, A));
  CASE(upwards(9, 3, -2, A));
#else
  CASE(filter(50, 7, A, B));
  CASE(filter(50, 1, A, B));
  CASE(filter(0, 0, A, B));
  CASE(upwards(2, 50, 3, A));
  CASE(upwards(9, 3, 1, A));
  CASE(postfix(20, A));
  CASE(postfix(0, A));
  CASE(prefix(200, A));
  CASE(prefix(1, A));
  CASE(triangle(20, A));
  CASE(triangle(1, A));
  CASE(searches(30, A));
#endif
}
