// C does not enforce the size of a parameter, so kernels test it. A run that
// leaves it is undone.
// RUN: env DEVICES='cpu:3 emu' %compare -O1
// RUN: env DEVICES='cpu:3 emu' ACCEL_STRICT=0 %compare -O1 -- beyond
// RUN: env ACCEL_DEVICE=cpu ACCEL_LOG=1 %t beyond 2>&1 >/dev/null | FileCheck %s
// CHECK-COUNT-5: ran on host: a subscript is outside the size that its array is declared with

#include <stdio.h>

enum { N = 5000, SIZE = 100 };
int key[N], count[2 * SIZE], next[2 * SIZE], fixed[SIZE];
double x[2 * SIZE], y[N], rows[2 * SIZE][4];

static void gather(int m, const double from[m]) {
#pragma accel
  for (int i = 0; i < N; i++)
    y[i] += from[key[i]];
}

static void tally(int bins[static SIZE]) {
#pragma accel
  for (int i = 0; i < N; i++)
    bins[key[i]]++;
}

static void byRows(int m, double table[m][4]) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int j = 0; j < 4; j++)
      y[i] += table[key[i]][j];
}

// What a failed instance did not load must not be used as a subscript.
static void chain(int m, const int links[m]) {
#pragma accel
  for (int i = 0; i < N; i++) {
    int at = links[key[i]], quotient = 1000 / (at + 1);
    y[i] += fixed[at] + quotient;
  }
}

int main(int argc, char **argv) {
  for (int i = 0; i < N; i++)
    key[i] = i * 7 % SIZE;
  if (argc > 1)
    key[N / 2] = SIZE + 3;
  for (int k = 0; k < 2 * SIZE; k++) {
    x[k] = rows[k][k % 4] = k;
    fixed[k / 2] = next[k] = k / 2;
  }
  gather(SIZE, x);
  tally(count);
  byRows(SIZE, rows);
  chain(SIZE, next);
#pragma accel data map(y, x)
  gather(SIZE, x);
  for (int i = 0; i < N; i += 50)
    printf("%g %d\n", y[i], count[i / 50 + 4]);
}
