// A clause allows no more than it names.
// RUN: env ACCEL_STRICT=0 %compare -O1
// RUN: %compare -O1 -DWITHIN

#include "Inputs/cases.h"
#include <string.h>

static double besideSection(int n, double *sums) {
#pragma accel reduction(+ : sums[0 : 1])
  for (int i = 0; i < n; i++) {
    sums[0] += 1;
    sums[1] += 1 / (X[i] + 3);
  }
  return sums[1];
}

static double chosenElement(int n, int k, double *sums) {
#pragma accel reduction(+ : sums[0 : 2])
  for (int i = 0; i < n; i++)
    sums[k] += k < 2 ? X[i] : 1 / (X[i] + 3);
  return sums[k];
}

static double keptInByData(int n, int length, double *sums) {
#pragma accel reduction(+ : sums[0 : length])
  for (int round = 0; round < 9; round++)
    for (int i = 0; i < n; i++)
      if (C[i] * 0.5 + i < 1 && C[i] >= 0)
        sums[i] += round;
  return sums[0];
}

static double guardedBesideSection(int n, double *sums) {
#pragma accel reduction(+ : sums[0 : 1])
  for (int i = 0; i < n; i++)
    if (X[i] != 1)
      sums[1 + i % 2] += 1 / (X[i] + 3);
  return sums[1];
}

static double besideElement(int n, double *sums) {
#pragma accel reduction(+ : sums[0])
  for (int i = 0; i < n; i++) {
    sums[0] += 1;
    sums[1] += 1 / (X[i] + 3);
  }
  return sums[1];
}

static double chosenColumn(int n, int k, int width, double (*sums)[4]) {
#pragma accel reduction(+ : sums[1 : 2][1 : width])
  for (int i = 0; i < n; i++)
    for (int row = 1; row < 3; row++)
      sums[row][k] += k == 1 ? X[i] : 1 / (X[i] + 3);
  return sums[1][k];
}

static int privateBlock(int n, int k) {
  static int work[2][4] = {{0, 0, 5, 6}, {0, 0, 7, 8}};
#pragma accel private(work[0 : 2][0 : 2])
  for (int i = 0; i < n; i++) {
    work[0][1] = work[1][0] = i;
    A[i] = work[1][0] + work[0][k];
  }
  return 0;
}

static int privateElement(int n, int k, int *work) {
#pragma accel private(work[1])
  for (int i = 0; i < n; i++) {
    work[1] = i;
    A[i] = work[k];
  }
  return work[1] = 0;
}

static double severalElements(int n, int count, double *sums) {
#pragma accel reduction(+ : sums[0], sums[1])
  for (int i = 0; i < n; i++)
    for (int k = 0; k < count; k++)
      sums[k] += k < 2 ? X[i] : 1 / (X[i] + 3);
  return sums[1];
}

static int severalPrivates(int n, int k, int *work) {
#pragma accel private(work[0], work[2])
  for (int i = 0; i < n; i++) {
    work[0] = work[2] = i;
    A[i] = work[0] + work[k];
  }
  return work[0] = work[2] = 0;
}

static int flatRows(int n, int size, const char *name) {
  double sums[8][8] = {};
  double *flat = &sums[0][0];
  int work[8][8];
#pragma accel private(work[0 : size][0 : size])                                \
    reduction(+ : sums[0 : 8][0 : strlen(name)])
  for (int i = 0; i < n; i++) {
    memset(work, 0, sizeof work);
    work[i % 8][1] = i;
    flat[i % 8 * 8] += work[2][1];
  }
  return flat[16];
}

static void mix(int n) {
  for (int i = 0; i < n; i++)
    A[C[i]] = (A[C[i]] * 3 + i) % 1009;
}

static int afterHelper(int n) {
#pragma accel independent
  {
    mix(n);
    for (int i = 0; i < n; i++)
      B[i] = A[i];
  }
  return 0;
}

int main(void) {
  CASE(besideSection(SIZE, Y));
  CASE(chosenElement(SIZE, 1, Y));
  CASE(keptInByData(SIZE, 1, Y));
  CASE(guardedBesideSection(SIZE, Y));
  CASE(afterHelper(SIZE));
  CASE(besideElement(SIZE, Y));
  CASE(chosenColumn(SIZE, 1, 2, (double (*)[4])Y));
  CASE(privateBlock(SIZE, 1));
  CASE(privateElement(SIZE, 1, B));
  CASE(severalElements(SIZE, 2, Y));
  CASE(severalPrivates(SIZE, 2, B));
  CASE(flatRows(SIZE, 8, "four"));
#ifndef WITHIN
  CASE(severalElements(SIZE, 3, Y));
  CASE(severalPrivates(SIZE, 1, B));
  CASE(chosenColumn(SIZE, 0, 2, (double (*)[4])Y));
  CASE(chosenColumn(SIZE, 3, 2, (double (*)[4])Y));
  CASE(privateBlock(SIZE, 2));
  CASE(privateElement(SIZE, 2, B));
  CASE(chosenElement(SIZE, 2, Y));
#endif
}
