// Control that depends on data, helpers, and local variables.
// RUN: %compare -O0

#include "Inputs/cases.h"

#include <string.h>

static int collatz(int n, int *a) {
#pragma accel
  for (int i = 0; i < n; i++) {
    int steps = 0;
    for (unsigned v = a[i] + 1; v != 1; steps++) {
      if (steps > 50)
        break;
      v = v & 1 ? 3 * v + 1 : v / 2;
    }
    do
      steps += 3;
    while (steps % 7);
    a[i] = steps;
  }
  return 0;
}

static int cases(int n, int *a, const int *c) {
#pragma accel
  for (int i = 0; i < n; i++) {
    int k = i;
    switch (c[i]) {
    case 0:
      k = 0;
    case 1 ... 2:
      a[i] += k;
      break;
    case 3:
      continue;
    default:
      k++;
    }
    a[i] ^= k;
  }
  return 0;
}

static int find(const int *row, int n, int wanted) {
  for (int j = 0; j < n; j++)
    if (row[j] == wanted)
      return j;
  return -1;
}

static int limit(int v, int low, int high) {
  if (v < low)
    return low;
  if (v > high)
    return high;
  return v;
}

static void swap(int *a, int *b) {
  int t = *a;
  *a = *b;
  *b = t;
}

static void scale(int n, double by, double row[n]) {
  for (int j = 0; j < n; j++)
    row[j] *= by;
}

static int helpers(int n, int m, int *a, const int *b, double *x) {
#pragma accel
  for (int i = 0; i < n; i++) {
    int p = find(b + i * m, m, 13), q = b[limit(i - 2, 0, n - 4)];
    if (p < q)
      swap(&p, &q);
    a[i] = p * 100 + q;
    scale(m, p, x + i * m);
  }
  return 0;
}

static int median(int n, int *a, const int *b) {
#pragma accel
  for (int i = 0; i < n; i++) {
    int w[5] = {b[i], b[i + 1], b[i + 2], 7};
    for (int j = 1; j < 5; j++) {
      int v = w[j], k = j;
      for (; k > 0 && w[k - 1] > v; k--)
        w[k] = w[k - 1];
      w[k] = v;
    }
    a[i] = w[2];
  }
  return 0;
}

static int search(int n, int m, int *a, const double *sorted) {
#pragma accel map(to : sorted[0 : m])
  for (int i = 0; i < n; i++) {
    int low = 0, high = m;
    while (low < high) {
      int middle = (low + high) / 2;
      if (sorted[middle] < a[i] / 10.0)
        low = middle + 1;
      else
        high = middle;
    }
    a[i] = low;
  }
  return 0;
}

static int guarded_nest(int n, int *a, const int *b) {
  int i = -1, j = -1;
#pragma accel
  for (int k = 0; k < 4; k++)
    if (b[k] > 0)
      for (i = 0; i < n; i++)
        for (j = 0; j < n + k; j++)
          a[i * 64 + j] += k;
    else
      a[k] = 0;
  return i * 100 + j;
}

static int outputs(int n, int *a, double *x) {
#pragma accel
  for (int i = 0; i < n; i++) {
    double whole;
    union {
      float f;
      int i;
    } bits = {.f = (float)x[i]};
    x[i] = modf(x[i], &whole) + frexp(whole, &a[i]);
    a[i] += ({
      int t = bits.i;
      t >> 20;
    });
  }
  return 0;
}

static int temporaries(int n, int *a, const int *b) {
  int t, k, *row;
#pragma accel
  for (int i = 0; i < n; i++) {
    row = a + 8 * i;
    if (b[i] > 0) {
      t = b[i] * 2;
      for (k = 0; k < 8 && t > k * 9; k++)
        row[k] = t;
    }
  }
  return 0;
}

static int sieve(int n, int *a) {
#pragma accel
  for (int i = 2; i < n; i++)
    for (int j = 2 * i; j < n; j += i)
      a[j] = 0;
  return 0;
}

static int scratch(int n, int m, int *a, int *work) {
#pragma accel
  {
#pragma accel loop independent private(work[0 : m])
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < m; j++)
        work[j] = 0;
      for (int j = 0; j < m; j++)
        work[C[i + j]] += j;
      a[i] = work[2] - work[5];
    }
  }
  return 0;
}

static int falls_through(int n, int *a, const int *c) {
#pragma accel
  for (int i = 0; i < n; i++)
    // NOLINTNEXTLINE(bugprone-switch-missing-default-case)
    switch (c[i]) {
      int own;
    case 0:
      own = 5;
    case 1:
      if (c[i] == 1 || a[i] > 50)
        own = 7;
      a[i] = own;
    }
  return 0;
}

static int complex_guard(int n, int *a, double _Complex z) {
#pragma accel
  {
    if (z)
      for (int i = 0; i < n; i++)
        a[i] = i;
  }
  return 0;
}

static int bytewise(int n, int m, int *a, const int *b, double *x) {
#pragma accel
  for (int i = 0; i < n; i++) {
    int row[6];
    float real = (float)x[i];
    memset(Y + 100 + i * m, 0, m * sizeof *Y);
    memset(row, 1, sizeof row);
    memcpy(row, b + i, 3 * sizeof(int));
    memcpy(&row[5], &real, sizeof real);
    a[i] = row[1] + row[4] + row[5] / 4;
  }
  return 0;
}

static int total;

static void lower(int by, int skip) {
  by = -by;
  if (skip)
    return;
  total += by;
}

static int corners(int n, int *a) {
  static const uint64_t wide[] = {1, UINT64_MAX};
  int sum = 0;
#pragma accel
  for (int i = 0; i < n; i++) {
    int k = i;
    struct {
      int x, y, z;
    } v = {1, 2, i};
    __builtin_prefetch(&a[k++]);
    sum += 0x9e3779b9;
    total = 0;
    lower(3, C[i] & 1);
    memset(Bytes + 8 * i, Bytes[8 * i] + 1, 8);
    a[i] = k + (&v.x)[C[i] % 3] + (sum < 0 ? 10 : 0) + (total < 0 ? 20 : 0) +
           (wide[C[i] & 1] > 5 ? 40 : 0);
  }
  return sum;
}

int main(void) {
  int work[9];
  CASE(corners(50, A));
  CASE(collatz(70, A));
  CASE(cases(70, A, C));
  CASE(falls_through(70, A, C));
  CASE(helpers(40, 20, A, B, X));
  CASE(median(70, A, B));
  CASE(search(70, 4, A, X));
  CASE(guarded_nest(10, A, B));
  CASE(complex_guard(10, A, 0));
  CASE(complex_guard(10, A, __builtin_complex(0.0, 2.0)));
  CASE(outputs(70, A, X));
  CASE(temporaries(70, A, B));
  CASE(sieve(90, A));
  CASE(scratch(70, 9, A, work));
  CASE(bytewise(30, 9, A, B, X));
}
