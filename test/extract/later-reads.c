// Reads after a region that are in no statement's children, or that come first
// in the source.
// RUN: %compare -O1 -fopenmp-simd -fblocks -fdefer-ts

#include "Inputs/cases.h"

// All that blocks need of their runtime, while none is copied.
void *_NSConcreteStackBlock[32]; // NOLINT(bugprone-reserved-identifier)
void _Block_object_assign(void *to, const void *from, int flags) {}
void _Block_object_dispose(const void *object, int flags) {}

static int inClause(int n) {
  int step = 0, at = 0;
#pragma accel
  for (int i = 0; i < n; i++)
    step += C[i] == 1;
#pragma omp simd linear(at : step)
  for (int i = 0; i < 8; i++) {
    A[i] = at;
    at += 2;
  }
  return 0;
}

static int inAssumption(int n) {
  int count = 0;
#pragma accel
  for (int i = 0; i < n; i++)
    count += C[i];
  __attribute__((assume(count > 0)));
  return n;
}

static int inEarlierBlock(int n) {
  __block int count = 0;
  int (^read)(void) = ^{
    return count;
  };
#pragma accel
  for (int i = 0; i < n; i++)
    count += C[i];
  return read();
}

static int afterBreak(int n) {
  int count = 0;
  for (;;) {
    if (({
#pragma accel
          for (int i = 0; i < n; i++)
            count += C[i]; // NOLINT(bugprone-assignment-in-if-condition)
          n;
        }))
      break;
    count = 0;
  }
  return count;
}

static int inEarlierOperand(int n) {
  int count = 0;
  A[count] = ({
#pragma accel
    for (int i = 0; i < n; i++)
      count += C[i];
    -1;
  });
  return 0;
}

static int deferred(int n) {
  {
    int i = 0;
    _Defer B[0] = i;
#pragma accel
    for (i = 0; i < n; i++)
      A[i] = 1;
  }
  return 0;
}

static int inLengths(int n) {
  int i = 1;
#pragma accel
  for (i = 0; i < n; i++)
    A[i] = 1;
  _Atomic(int (*)[i]) row = (int (*)[14])A;
  return sizeof *row;
}

int main(void) {
  CASE(inClause(14));
  CASE(inAssumption(14));
  CASE(inEarlierBlock(14));
  CASE(afterBreak(14));
  CASE(inEarlierOperand(14));
  CASE(deferred(14));
  CASE(inLengths(14));
}
