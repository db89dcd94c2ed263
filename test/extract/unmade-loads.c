// What the original code does not load is not loaded on entry either.
// RUN: env ACCEL_STRICT=0 %compare -O1
// RUN: %compare -O1 -DREADABLE

#include "Inputs/cases.h"

static int pastTheEnd(int n, const int *limit) {
#pragma accel
  for (int i = 0; i != n && i < *limit; i++)
    A[i] = 1;
  return 0;
}

static int pastTheEndOfSearch(int n, const int *limit) {
#pragma accel
  for (int j = 0; j < 100; j++) {
    int i = 0;
    while (i != n && C[i] < *limit)
      i++;
    A[j] = i;
  }
  return 0;
}

static int hugeIndex(size_t k, size_t count, const int *lengths) {
#pragma accel
  {
    if (k < count)
      for (int i = 0; i < lengths[k]; i++)
        A[i] = 1;
  }
  return 0;
}

static int wrappedTest(unsigned kind, const int *value) {
#pragma accel
  for (int i = 0; i < 100; i++)
    if (kind - 1 < 5)
      A[i] = *value;
  return 0;
}

static int switchedOff(int *off, const int *on, const int *limit) {
#pragma accel
  {
    *off = 0;
    if (*on)
      for (int i = 0; i < *limit; i++)
        A[i] = 1;
  }
  return 0;
}

static int On = 1;

static int switchedOffAndOn(int *off, const int *limit) {
#pragma accel
  {
    *off = 0;
    if (On)
      for (int i = 0; i < *limit; i++)
        A[i] = 1;
    On = 7;
  }
  return On;
}

struct task {
  int on, count;
};

static int farElement(int *off, const struct task *tasks) {
#pragma accel
  {
    *off = 0;
    if (tasks[0].on)
      for (int i = 0; i < tasks[100000000].count; i++)
        A[i] = 1;
  }
  return 0;
}

extern int Scale __attribute__((weak)), Table[SIZE] __attribute__((weak));

static int undefinedWeak(int has) {
#pragma accel
  for (int i = 0; i < SIZE; i++)
    A[i] = has ? Scale * i : i;
#pragma accel
  for (int i = 0; i < SIZE; i++)
    if (A[i] < 0)
      B[i] = Table[i] + Table[C[i]];
  return 0;
}

int main(void) {
  int on = 1, off = 1;
  CASE(switchedOff(&off, &on, C + 5));
  CASE(pastTheEnd(9, C + 5));
  CASE(pastTheEndOfSearch(9, C + 5));
  CASE(hugeIndex(5, 9, C));
  CASE(wrappedTest(2, C + 5));
  CASE(switchedOffAndOn(&off, C + 5));
#ifndef READABLE
  struct task task = {1, 2};
  CASE(farElement(&task.on, &task));
  CASE(switchedOffAndOn(&On, NULL));
  CASE(undefinedWeak(0));
  CASE(switchedOff(&on, &on, NULL));
  CASE(pastTheEnd(0, NULL));
  CASE(pastTheEndOfSearch(0, NULL));
  CASE(hugeIndex(-1, 0, NULL));
  CASE(wrappedTest(0, NULL));
#endif
}
