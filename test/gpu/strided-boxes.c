// A box around strided subscripts reaches past them, but no copy may reach past
// the device's buffer or the host's object.
// RUN: %compare -O1 -fsanitize=address

#include <stdio.h>

enum { STEP = 1 << 22, SIDE = 16, WIDTH = 166 };
static int sparse[STEP + 1];
static int a[SIDE][WIDTH], b[SIDE][WIDTH];

static void lastStepOvershoots(int n) {
#pragma accel
  for (int i = 0; i < n; i += STEP)
    sparse[i] += i;
#pragma accel
  for (int i = 0; i < n; i++)
    if (i % STEP == 0)
      sparse[i] += 3;
}

// What is left of the rows that are read, less those written first, has a loose
// lower bound.
static void liveInHasStrides(int steps, int m, int p, int (*x)[WIDTH],
                             int (*y)[WIDTH]) {
#pragma accel
  for (int t = 0; t < steps; t++)
    for (int u = 0; u < steps; u++) {
      for (int i = 1; i < m - 1; i += 3)
        for (int j = 1; j < p - 1; j++)
          y[i][j] = x[i][j] + x[i + 1][j];
      for (int i = 1; i <= m - 2; i++)
        for (int j = 1; j <= p - 2; j++)
          x[i][j] = (y[i][j] + y[i - 1][j - 1] + i) % 101;
    }
}

int main(int argc, char **argv) {
  lastStepOvershoots(2 * STEP * argc);
  printf("%d %d\n", sparse[0], sparse[STEP]);
  for (int m = 3; m <= SIDE; m++) {
    liveInHasStrides(2, m, 16, a, b);
    printf("%d %d\n", a[m - 2][7], b[1][7]);
  }
}
