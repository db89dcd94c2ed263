// Each operand is evaluated as often as Clang does it, and in the same order.
// RUN: %compare -O1 -Wno-unevaluated-expression -Wno-assume

#include "Inputs/cases.h"

#define WIDTH(x) _Generic(x, int: 4, default: 8)

static int unevaluated(int n, int *a) {
  int j = 0, k = 0, l = 0, m = 0, o = 0;
#pragma accel
  for (int i = 0; i < n; i++) {
    a[i] = WIDTH(a[j++]) + _Generic(i, int: 1, default: k++);
    a[i] += __builtin_choose_expr(0, l++, 2) + __builtin_classify_type(m++);
    __builtin_assume(o++ >= 0);
  }
  return j + k + l + m + o;
}

static int hints(int n, int *a) {
  int k = 0;
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = __builtin_expect(i, a[n + i]++) + __builtin_expect(1, k++);
  return k;
}

static int sizes(int n, int m, int rows[n][m], int *a) {
  int k = 0;
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = sizeof rows[k++] + sizeof *(char (*)[m / 2]) a;
  return k;
}

static int alignments(int n, int m, int rows[n][m], int *a) {
  int j = 0, k = 0;
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = _Alignof(int[j++ + 1]) + __alignof__(rows[k++]);
  return j + k;
}

static int steppedInType(int n, int m, int rows[n][m], int *a) {
  int k = 0;
#pragma accel
  for (int i = 0; i < n; i++) {
    __typeof__(rows[k++]) *row = 0;
    a[k] = sizeof *row;
  }
  return k;
}

static int changedInType(int n, int *a) {
  int (*rows)[n] = (int (*)[n])a;
  int (*unused)[n++] = 0;
#pragma accel
  for (int i = 0; i < 9; i++)
    rows[i][0] = i;
  return unused != 0;
}

static int throughHint(int n, int *a) {
  static int total;
#pragma accel
  for (int i = 0; i < n; i++) {
    *(int *)__builtin_assume_aligned(&total, 4) += 2;
    a[i] = total;
  }
  return total;
}

struct pair {
  int first, second;
};
static int Next;
static struct pair take(void) { return (struct pair){Next++, 7}; }

static int structs(int n, struct pair *pairs) {
#pragma accel
  for (int i = 0; i < n; i++) {
    Next = i;
    pairs[Next] = take();
  }
  return Next;
}

static int keep(int number, int mask) { return number & mask; }

static int masks(int n, double *x) {
#pragma accel
  for (int i = 0; i < n; i++)
    if (keep(i - 5, 0xFFFFFFFF) < 0)
      x[i] = -1;
  return x[3];
}

static int halves(int n, const double *x, double *y) {
#pragma accel
  for (int i = 0; i < n; i++) {
    _Float16 a = x[i], b = x[i + 1] + 0.1;
    y[i] = (_Float16)(a * b) - b;
  }
  return y[3];
}

static const int Narrow[3] = {1, 2, 1}, Wide[5] = {1, 4, 6, 4, 1};

static int tables(int n, const int *weights, const int *inside, int *a) {
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = (weights == Narrow) + 2 * (inside - Wide) + Narrow[i % 3];
  return a[3];
}

int main(void) {
  CASE(unevaluated(70, A));
  CASE(hints(70, A));
  CASE(sizes(70, 6, (int (*)[6])B, A));
  CASE(alignments(70, 6, (int (*)[6])B, A));
  CASE(steppedInType(70, 6, (int (*)[6])B, A));
  CASE(changedInType(70, A));
  CASE(throughHint(70, A));
  CASE(structs(70, (struct pair *)A));
  CASE(masks(70, X));
  CASE(halves(70, X, Y));
  CASE(tables(70, Narrow, Wide + 2, A));
}
