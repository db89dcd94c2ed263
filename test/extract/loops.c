// Every way to count, and the values that counters are left with.
// RUN: %compare -O1

#include "Inputs/cases.h"

static int steps(int n, int *a) {
  int i = -1, j = -2, k = -3;
#pragma accel
  for (i = n - 1; i >= 0; i -= 3)
    for (j = i; j < n; j = j + 2)
      for (k = 2; k != j && k < 5; ++k)
        a[i * n + j] += k;
  return i * 10000 + j * 100 + k;
}

static size_t post_decrement(size_t n, int *a) {
  size_t i;
#pragma accel
  for (i = n; i-- > 0;)
    a[i] += (int)i;
  return i;
}

static int two_counters(int n, int *a, const int *b) {
  int i, j, k = 5;
#pragma accel
  for (i = 0, j = n - 1; i < j; i++, j--) {
    a[k] = b[i] - b[j];
    k += 2;
  }
  return i + 100 * j + 10000 * k;
}

static int while_loop(int n, int *a) {
  int i = 2;
#pragma accel
  while (i < n) {
    a[i] *= 2;
    i++;
    a[i + 1000] = i;
  }
  return i;
}

static long pointers(int n, int *out, const int *in) {
  const int *end = in + n;
  int *first = out;
#pragma accel
  for (const int *p = in; p != end; ++p)
    *out++ = *p + 1;
  return out - first;
}

static int variable_step(int n, int step, int *a) {
  int i;
#pragma accel
  for (i = 1; i <= n; i += step)
    a[i] = -i;
  return i;
}

#define MIN(a, b) ((a) < (b) ? (a) : (b))

static int tiled(int n, int *a) {
#pragma accel
  for (int ii = 0; ii < n; ii += 8)
    for (int i = ii; i < MIN(ii + 8, n); i++)
      a[i] += ii;
  return 0;
}

static int narrow(unsigned char first, unsigned short last, int *a) {
  unsigned char c;
#pragma accel
  for (c = first; c < last; c += 2)
    a[c] = c * c;
  return c;
}

static unsigned seeds(int n, int *a) {
  unsigned seed = 4000000000u;
#pragma accel
  for (int i = 0; i < n; i++) {
    seed += 0x9e3779b9u;
    a[i] = (int)(seed >> 8);
  }
  return seed;
}

static int counter;

static int global_counter(int n, int *a) {
#pragma accel
  for (counter = 0; counter < n; counter++)
    a[counter] = counter;
  return counter;
}

static int skips(int n, int *a) {
  int last = -1;
#pragma accel
  for (int i = 0; i < n; i++) {
    if (i % 3 == 1 || i > 20)
      continue;
    last = 2 * i;
    a[i] = last;
  }
  return last;
}

static int running_index(int rows, int cols, int *a) {
  int k = 3;
#pragma accel
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++)
      a[k++] = i - j;
  return k;
}

static int running_pointer(int rows, int cols, int *a, const int *b) {
#pragma accel
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < cols; j++)
      *a++ = *b++ + i;
    b += 2;
  }
  return 0;
}

static int float_bound(int n, double share, int *a) {
#pragma accel
  for (int i = 0; i < (int)(n * share); i++)
    if (share > 0.25)
      a[i] = 1;
  return 0;
}

int main(void) {
  CASE(steps(20, A));
  CASE(steps(0, A));
  CASE(post_decrement(50, A));
  CASE(post_decrement(0, A));
  CASE(two_counters(41, A, B));
  CASE(while_loop(70, A));
  CASE(while_loop(1, A));
  CASE(pointers(77, A, B));
  CASE(variable_step(100, 7, A));
  CASE(tiled(45, A));
  CASE(narrow(3, 200, A));
  CASE(seeds(60, A));
  CASE(global_counter(33, A));
  CASE(skips(40, A));
  CASE(skips(0, A));
  CASE(running_index(7, 9, A));
  CASE(running_index(7, -2, A));
  CASE(running_pointer(7, 9, A, B));
  CASE(float_bound(90, 0.5, A));
}
