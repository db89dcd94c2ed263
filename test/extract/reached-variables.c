// A pointer reaches a variable whose value the region follows.
// RUN: env ACCEL_STRICT=0 %compare -O1
// RUN: %compare -O1 -DAPART

#include "Inputs/cases.h"

int Total;

// With m == 0, no statement reads or writes Total by its name.
static int updatedSometimes(int n, int m, int *p) {
  Total = 0;
#pragma accel
  {
    for (int i = 0; i < n; i++)
      *p = Total + 1;
    for (int j = 0; j < m; j++)
      Total += B[j];
  }
  return Total;
}

static int readInPart(const unsigned char *byte) {
  Total = 0;
#pragma accel
  for (Total = 0; Total < 1000; Total++)
    A[Total] = *byte;
  return Total;
}

int main(void) {
  CASE(updatedSometimes(100, 0, A));
  CASE(updatedSometimes(100, 9, A));
  CASE(readInPart(Bytes + 3));
#ifndef APART
  CASE(updatedSometimes(100, 0, &Total));
  CASE(readInPart((unsigned char *)&Total + 1));
#endif
}
