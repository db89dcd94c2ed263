// A long, slanted band runs in strips. Its whole box has 10^8 tiles, nearly
// all of them empty.
//
// RUN: %compare -O2 -march=native && FileCheck %s < %t.messages
// RUN: env DEVICES=emu %compare -O1

#include <stdio.h>

enum { ROWS = 6, LONG = 1500 };
static unsigned a[LONG], b[LONG][ROWS];

// CHECK: by diagonals
static void sweeps(int steps, int n) {
#pragma accel tile(2, 4)
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      a[i] = a[i - 1] * 3 + a[i + 1] + t;
}

// CHECK: by diagonals
static void planes(int from, int to, int n) {
#pragma accel tile(2, 2, 4)
  for (int t = from; t < to; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < ROWS - 1; j++)
        b[i][j] +=
            b[i - 1][j] * 3 + b[i + 1][j] + b[i][j - 1] + b[i][j + 1] + t;
}

static void show(void) {
  unsigned hash = 0;
  for (int i = 0; i < LONG; i++) {
    hash = hash * 31 + a[i];
    for (int j = 0; j < ROWS; j++)
      hash = hash * 31 + b[i][j];
  }
  printf("%u\n", hash);
}

int main(void) {
  static const int steps[] = {1, 1023, 1024, 1025, 2049};
  for (int k = 0; k < 5; k++) {
    sweeps(steps[k], 40);
    planes(-7, steps[k] / 8 - 6, k % 2 ? 140 : 5);
    show();
  }
  sweeps(40000, 4);
  planes(0, 3000, 3);
  planes(0, 2, LONG);
  show();
}
