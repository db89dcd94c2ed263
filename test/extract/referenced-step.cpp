// A step that reads, through a reference, a variable that the loop changes.
// RUN: %compare -O1

#include "Inputs/cases.h"

static int triangle(int n) {
#pragma accel
  for (int i = 0; i < n; i++) {
    int sum = 0, j = 0;
    const int &step = j;
    while (j < C[i]) {
      sum += step;
      j++;
    }
    A[i] = sum;
  }
  return 0;
}

int main() { CASE(triangle(100)); }
