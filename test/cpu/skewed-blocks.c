// The diagonals of a wavefront run in lanes, through a skewed copy.
//
// RUN: %compare -O2 -march=native && FileCheck %s < %t.messages

#include "Inputs/sizes.h"

// CHECK: by diagonals, i in {{.*}} lanes
// CHECK: a: private, skewed
KERNEL(backwards) {
#pragma accel
  for (int i = n - 2; i > 0; i--)
    for (int j = n - 2; j > 0; j--)
      a[i][j] += (a[i + 2][j] + a[i][j + 1] - a[i - 1][j] - a[i][j - 1]) / 4.5 +
                 b[i][j];
}

// The first row and column are read only under a condition.
// CHECK: by diagonals, i in {{.*}} lanes
// CHECK: t: private, skewed
KERNEL(subsequence) {
  short (*t)[n + 1] = calloc(n + 1, sizeof *t);
  const double *x = a[0], *y = b[0];
#pragma accel
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= n; j++)
      if (x[i] == y[j])
        t[i][j] = (short)(t[i - 1][j - 1] + 1);
      else if (t[i - 1][j] > t[i][j - 1])
        t[i][j] = t[i - 1][j];
      else
        t[i][j] = t[i][j - 1];
  memcpy(c, t, (n + 1) * sizeof *t);
  free(t);
}

static int larger(int x, int y) { return x > y ? x : y; }

// Each field has a copy, and the best score is reduced.
// CHECK: by diagonals, i in {{.*}} lanes
// CHECK: merges the workers' partial results
KERNEL(alignment) {
  struct {
    int score, gap;
  }(*t)[n + 1] = calloc(n + 1, sizeof *t);
  const double *x = a[0], *y = b[0];
  int best = 0;
#pragma accel
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= n; j++) {
      t[i][j].gap = larger(t[i][j - 1].gap - 1, t[i][j - 1].score - 3);
      int score = t[i - 1][j - 1].score + (x[i] < y[j] ? 2 : -3);
      score = larger(larger(score, t[i][j].gap), t[i - 1][j].score - 2);
      t[i][j].score = score;
      if (score > best)
        best = score;
    }
  memcpy(c, t, (n + 1) * sizeof *t);
  a[0][0] = best;
  free(t);
}

// CHECK: tiles of t, {{.*}} by diagonals, {{.*}} lanes
// CHECK: a: private, skewed
KERNEL(sweeps) {
#pragma accel
  for (int t = 0; t < 5; t++)
    for (int i = 1; i < n; i++)
      for (int j = 1; j < n; j++)
        a[i][j] = (a[i - 1][j + 1] + a[i][j - 1] + a[i + 1][j - 1]) / 3.5;
}

// A copy would write the cells that the loop leaves alone.
// CHECK-NOT: private, skewed
KERNEL(sometimes) {
#pragma accel
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      if (b[i][j] > 0)
        a[i][j] = (a[i - 1][j] + a[i][j - 1]) / 2.5;
}

RUN(backwards, subsequence, alignment, sweeps, sometimes)
