// A loop that is read leaves its variables as the original code does.
// RUN: %compare -O2
// RUN: env DEVICES=cpu:3 ASAN_OPTIONS=detect_leaks=0 %compare -O1 -fsanitize=address
// RUN: env DEVICES=cpu:3 %compare -O0
// RUN: FileCheck %s --implicit-check-not='on one worker' < %t.messages
// CHECK: CPU kernel0

#include "../extract/Inputs/cases.h"

static int counter;

static long counters(int n, double *y, const double *x, const int *at) {
  const int *next = at;
  short narrow = 3;
#pragma accel
  while (n--) {
    *y++ = x[*next] + narrow + counter;
    next += 2, narrow--, counter += 5;
  }
  return n + (next - at) * 1000 + narrow + counter;
}

static double lastValues(int n, const double *x, const int *at) {
  double always = -1, sometimes = -2;
  int never = -3;
#pragma accel
  for (int i = 0; i < n; i++) {
    always = x[at[i]];
    if (at[i] % 9 == 4)
      sometimes = always + i;
    if (at[i] < 0)
      never = i;
  }
  return always + 1000 * sometimes + 1e6 * never;
}

static int larger(int a, int b) { return a > b ? a : b; }

// The original code makes the last iteration, and so reads what kernels leave.
static int bottomTested(int n, const int *x, const int *at) {
  int most = 0, k = 0;
#pragma accel
  do
    most = larger(most, x[at[k]]);
  while (++k != n);
  return most;
}

static double smallest(int n, int m, const double *x, const int *at) {
  double least = 1e9, beside = 0;
  int row = -1, column = -1;
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (x[at[i] + j] < least)
        least = x[at[i] + j], row = at[i], column = j, beside = Y[i];
  return least + 10 * row + 1e4 * column + 1e6 * beside;
}

static void add(double *to, double a, double b) { *to = fma(a, b, *to); }

static double throughPointer(int n, double *sum, const double *x,
                             const int *at) {
#pragma accel reduction(+ : sum[0 : 1])
  for (int i = 0; i < n; i++)
    add(sum, x[at[i]], 4);
  return *sum;
}

static double scratch(int n, int m, double *y, const int *to) {
  double dead[40], kept[40] = {0};
#pragma accel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      dead[j] = X[i + j];
    for (int j = m - 1; j >= 0; j--)
      kept[j] = dead[m - 1 - j] + dead[j];
    y[to[i]] = kept[m - 1] - kept[0] / 2;
  }
  return kept[3] + kept[39];
}

static double bypassed(int n, int **in) {
  switch (n) {
    double row[900];
  case 900:
#pragma accel
    for (int i = 0; i < n; i++)
      row[i] = in[i & 1][i];
    return (double)(digest(row, sizeof row) % 1000);
  default:
    return 0;
  }
}

// LLVM merges the loads in `m - 1` and `k - 1` into one, through a phi.
static int falling(int n, int m, int *y, const int *at) {
  int k = 7;
#pragma accel
  for (int i = 0; i < n; i++)
    for (k = m - 1; k >= 0; k--) {
      int e = i * m + k, sum = 0;
      for (int j = 0; j < (e < 9 ? e : 9); j++)
        sum += at[at[j]];
      y[e] += sum;
    }
  return k;
}

int main(void) {
  CASE(falling(70, 9, B, A));
  CASE(bypassed(900, (int *[]){A, B}));
  CASE(counters(700, Y, X, A));
  CASE(counters(0, Y, X, A));
  CASE(lastValues(700, X, A));
  CASE(lastValues(0, X, A));
  CASE(bottomTested(700, B, A));
  CASE(smallest(700, 5, Y, A));
  CASE(smallest(700, 0, Y, A));
  CASE(throughPointer(700, Y, X, A));
  CASE(scratch(101, 30, Y, A));
}
