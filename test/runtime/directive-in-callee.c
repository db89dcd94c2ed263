// A data directive takes effect in a function that a region calls, even if that
// is defined after the region.
//
// RUN: env MAY_REFUSE=1 %compare -O1 %S/Inputs/unseen.c
// RUN: grep -x 20000 %t.expected

#include <stdio.h>

enum { N = 10000 };
static int a[N];

long total(const int *a, int n);
static void fetch(int step);

int main(void) {
#pragma accel enter data map(to : a)
#pragma accel
  for (int step = 0; step < 2; step++) {
    for (int i = 0; i < N; i++)
      a[i]++;
    fetch(step);
  }
  printf("%ld\n", total(a, N));
}

static void fetch(int step) {
#pragma accel exit data map(from : a) if (step == 1)
}
