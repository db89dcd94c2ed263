// Threads past the edge of a product run only code that cannot trap, and tiles
// of arrays with like names stay apart.
// RUN: %compare -O1

#include "Inputs/data.h"

enum { N = 50, K = 64 };

static int weigh(int x) {
  static const int weights[7] = {3, 1, 4, 1, 5, 9, 2};
  return weights[x];
}

static void lookUp(int c[N][N], int a[N][K], int b[K][N]) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < K; k++)
        c[i][j] += weigh(a[i][k]) * b[k][j];
}

static void divide(int c[N][N], int a[N][K], int b[K][N]) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < K; k++)
        c[i][j] +=
            99 * a[i][k] / (b[k][j] < 0 || b[k][j] > 6 ? 0 : b[k][j] + 1);
}

static int u[K][K], u_5[K][K], sums[K][K];

static void likeNames(void) {
#pragma accel
  for (int i = 0; i < K; i++)
    for (int j = 0; j < K; j++)
      for (int k = 0; k < K; k++)
        sums[i][j] += u_5[k][j] * u[k][j] * u[i][k];
}

int main(void) {
  void *c = FILLED(int, N *N), *a = FILLED(int, N *K), *b = FILLED(int, K *N);
  lookUp(c, a, b);
  divide(c, a, b);
  SHOW(int, c, N *N);
  for (int i = 0; i < K * K; i++) {
    u[i / K][i % K] = nextRandom() % 7;
    u_5[i / K][i % K] = nextRandom() % 7;
  }
  likeNames();
  SHOW(int, sums, K *K);
}
