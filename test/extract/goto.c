// A `goto` to the end of its loop's body is a `continue`.
// RUN: %compare -O1

#include "Inputs/cases.h"

static int skips(int n, int *a) {
  int i, j = 0;
#pragma accel
  for (j = 0; j < n; ++j) {
    if (j == 2)
      goto L30;
    for (i = 0; i < n; ++i) {
      if (B[j * 20 + i] < 0)
        goto L10;
      // NOLINTNEXTLINE(bugprone-switch-missing-default-case)
      switch (C[i]) {
      case 3:
        goto L20;
      }
      a[j * 20 + i] += i;
    L10:;
    L20:;
    }
    a[j * 20] = -1;
  L30:
    continue;
  }
  return j;
}

static int skipsStep(int n, int *a) {
  int k = 0;
#pragma accel
  for (int i = 0; i < n; ++i) {
    if (B[i] < 0)
      goto next;
    a[i] = k++;
  next:;
  }
  return k;
}

int main(void) {
  CASE(skips(17, A));
  CASE(skipsStep(40, A));
}
