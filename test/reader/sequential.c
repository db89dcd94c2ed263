// Loops that only look parallel keep their results.
// RUN: env MAY_REFUSE=1 ACCEL_STRICT=0 DEVICES="cpu:3 emu" %compare -O2

#include "../extract/Inputs/cases.h"

// The second run fails its test, and reads what the first has left.
static int again(int n, int length, int **a) {
  int row[64];
  for (int filled = length; filled >= length / 2; filled -= length / 2) {
#pragma accel
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < filled; j++)
        row[j] = a[i & 1][i] + j;
      for (int j = 0; j < length; j++)
        B[i] += row[j];
    }
  }
  return 0;
}

// What the test of a maximum chooses goes back into it.
static int bonuses(int n, int **a) {
  int most = 0;
#pragma accel
  for (int i = 0; i < n; i++) {
    int x = i ? 5 : 10, y = i ? 1000 : a[i & 1][1], bonus = 0;
    if (x > most)
      most = x, bonus = y;
    if (bonus > most)
      most = bonus;
  }
  return most;
}

struct node {
  struct node *parent, *root;
  int id;
};

// A scan would follow roots that are still null.
static int roots(int n, int *out) {
  static struct node pool[SIZE], *all[SIZE];
  for (int i = 0; i < n; i++) {
    pool[i] = (struct node){&pool[i / 2], i ? NULL : pool, 7};
    all[i] = &pool[i];
  }
#pragma accel
  for (int i = 1; i < n; i++) {
    all[i]->root = all[i]->parent->root;
    out[i] = out[n + all[i]->root->id];
  }
  return 0;
}

// The inner loop's test fails at first, so nothing is written.
static int neverStarts(int n, int m, int start, double *a, int **w) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = start; j < m && j >= 0; j++)
      a[i * m + j] = w[i & 1][0];
  return 0;
}

// After the match, the inner loop would not end.
static long overrun(long n, long m, const int *a) {
  long i;
#pragma accel
  for (i = 0; i < n; i++) {
    unsigned hash = a[i];
    for (long j = i; j != m; j++)
      hash = hash * 31 + (hash >> 7) + j;
    if (hash == (unsigned)a[m])
      break;
  }
  return i;
}

// The same bytes of a row are read and written, but by different iterations.
static int shifted(int n, int m, int d, double **out, double **in) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double x = j >= d ? in[i][j - d] : 0;
      if (j + d < m)
        out[i][j] = x + 1;
    }
  return 0;
}

// A private array is also reached through a pointer.
static int aliased(int n, int *out) {
  int t[4] = {0}, *volatile other = t, *view = other;
#pragma accel private(t)
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 4; k++)
      t[k] = i * k;
    out[i] = view[2];
  }
#pragma accel independent private(t)
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 4; k++)
      t[k] = i * k;
    out[n + i] = view[3];
  }
  return 0;
}

int main(void) {
  double *rows[] = {X, Y};
  CASE(neverStarts(60, 50, A[0] - 2, X, (int *[]){A, C}));
  CASE(overrun(4000, 1000 + A[0], A));
  CASE(shifted(2, SIZE, 1 + A[0], rows, rows));
  CASE(aliased(1000, A));
  CASE(again(3000, 64 + A[0], (int *[]){A, C}));
  CASE(bonuses(400000, (int *[]){A, C}));
  CASE(roots(3000, A));
}
