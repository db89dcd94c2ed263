// Kernels make the iterations before a rare path, and the original code the rest.
// RUN: %compare -O2
// RUN: env DEVICES=cpu:3 %compare -O0

#include "../extract/Inputs/cases.h"
#include <assert.h>

static int cheap(int n, double *y, const int *a, int stop) {
#pragma accel
  for (int i = 0; i < n; i++) {
    assert(a[i] >= 0);
    if (a[i] + i == stop)
      return i;
    y[i] = y[i] / (1 + a[i]) / 3;
  }
  return -1;
}

static int printing(int n, double *y, const int *a, int odd) {
#pragma accel
  for (int i = 0; i < n; i++) {
    y[i] = y[i] / (1 + a[i]) / 3;
    if (a[i] + i == odd)
      printf("%d is %g\n", i, y[i]);
  }
  return 0;
}

// Deciding is all the work.
static int costly(int n, double *y, double limit) {
  int i;
#pragma accel
  for (i = 0; i < n; i++) {
    double x = y[i] + i;
    for (int step = 0; step < 50; step++)
      x = x / 2 + i;
    if (x > limit)
      goto out;
    y[i] = x;
  }
out:
  return i;
}

static int search(int n, const int *a, int wanted) {
  int i;
#pragma accel
  for (i = 0; i < n; i++)
    if (a[i] + i == wanted)
      break;
  return i;
}

static int byNumber(int n, double *y, const int *at, int when) {
  double previous = 0;
#pragma accel
  for (int i = 0; i < n; i++) {
    if (i == when)
      printf("after %g\n", previous);
    previous = y[i] = X[at[i]];
  }
  return 0;
}

int main(void) {
  const int keys[] = {-1, 0, A[0] + 1538, 3000};
  for (int k = 0; k < 4; k++) {
    CASE(cheap(3000, Y, A, keys[k]));
    CASE(printing(3000, Y, A, keys[k]));
    CASE(costly(3000, Y, keys[k] * 2.5));
    CASE(search(3000, A, keys[k]));
    CASE(byNumber(3000, Y, A, keys[k]));
  }
}
