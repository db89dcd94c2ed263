// Updates: which may be reordered, and that their results stay right.
// RUN: %compare -O1

#include "Inputs/cases.h"

#include <complex.h>

static int larger(int a, int b) { return a > b ? a : b; }

static long integers(int n, const int *a, const int *b) {
  long sum = 5;
  unsigned product = 3, bits = 0;
  int low = 1000, high = -1000, all = 1, count = 0;
  unsigned char small = 0;
#pragma accel
  for (int i = 0; i < n; i++) {
    sum = sum + a[i] - b[i];
    product *= 2 * a[i] + 1;
    bits ^= a[i];
    if (b[i] < low)
      low = b[i];
    high = larger(high, b[i]);
    all = all && a[i] < 101;
    if (b[i] > 0)
      count++;
    small += a[i];
  }
  printf("%u %u %d %d %d %d %d\n", product, bits, low, high, all, count, small);
  return sum;
}

static int position(int n, const double *x) {
  int at = -1;
  double best = -1;
#pragma accel
  for (int i = 0; i < n; i++)
    if (x[i] > best) {
      at = i;
      best = x[i];
    }
  return at + (int)best * 10000;
}

static int scatter(int n, int *a, double *x) {
#pragma accel reduction(+ : x[0 : 7])
  for (int i = 0; i < n; i++) {
    a[Bytes[i]]++;
    x[C[i]] = x[C[i]] + 0.25 * i;
  }
#pragma accel map(tofrom : a[0 : 7])
  for (int i = 0; i < n; i++)
    if (B[i] < a[C[i]])
      a[C[i]] = B[i];
  return 0;
}

static double rows(int n, int m, const double *x) {
  double total = 0;
#pragma accel
  for (int i = 0; i < n; i++) {
#pragma accel loop reduction(+ : total)
    for (int j = 0; j < m; j++)
      total += x[i * m + j];
    total /= 2;
  }
  return total;
}

struct force {
  double x, y;
};

static double parts(int n, struct force *f) {
  double complex sum = 1;
#pragma accel reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += X[i] + I * Y[i];
#pragma accel map(tofrom : f[0 : 7])
  for (int i = 0; i < n; i++)
    f[C[i]].y -= X[i];
  return creal(sum) * cimag(sum);
}

// None of these may be reordered.
static int look_alikes(int n, int *a, const double *x) {
  int flipped = 1, truncated = 0, doubled = 1;
  signed char narrow = 0;
#pragma accel
  for (int i = 0; i < n; i++) {
    flipped = a[i] - flipped;
    truncated += x[i] - 6;
    doubled += doubled & a[i] & 63;
    if (a[i] * 3 > narrow)
      narrow = a[i] * 3;
  }
  return flipped + 7 * truncated + 11 * doubled + 13 * narrow;
}

int main(void) {
  CASE(integers(3000, A, B));
  CASE(position(3000, X));
  CASE(scatter(3000, A, X));
  CASE(rows(8, 300, X));
  CASE(parts(3000, (struct force *)Y));
  CASE(look_alikes(3000, A, X));
}
