// Each outermost nest gets its pragma as a fix-it, or its obstacle.
//
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s fixed.c
// RUN: %accel-cc -O1 --accel-suggest -c %s -o suggested.o -Xclang -verify
//
// The option changes no code.
// RUN: %clang -O1 -c %s -o plain.o && cmp plain.o suggested.o
//
// With the fix-its applied, every region maps and the results are the same.
// RUN: %accel-cc --accel-suggest -fsyntax-only -Xclang -fixit fixed.c
// RUN: grep -A1 '^#pragma' fixed.c | FileCheck %s
// RUN: env DEVICES=cpu bash %root/test/Inputs/compare.sh %t/fixed fixed.c -O1
// RUN: %clang %s -lm -o original && ./original | diff - fixed.expected

#include <stdio.h>

enum { N = 100 };
#define EACH(i) for (int i = 0; i < n; i++)
#define CLEAR(a)                                                               \
  do {                                                                         \
    EACH(k) a[k] = 0;                                                          \
  } while (0)

static void product(int n, double c[n][n], double a[n][n]) {
  // CHECK:      {{^}}#pragma accel{{$}}
  // CHECK-NEXT: {{^}}  for (int i
  // expected-remark@+1 {{'#pragma accel' would map this nest}}
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i][k] * a[k][j];
      c[i][j] = sum;
    }
}

static double total(int n, const double *x) {
  double sum = 0;
  // CHECK:      #pragma accel reduction(+: sum){{$}}
  // CHECK-NEXT: EACH(i)
  // expected-remark@+1 {{'#pragma accel reduction(+: sum)' would map this nest; a reduction may change the last bits}}
  EACH(i) sum += x[i];
  return sum;
}

static void scatter(int n, double *y, const double *x, const int *to) {
  // CHECK:      #pragma accel{{$}}
  // CHECK-NEXT: #pragma nounroll
  // expected-remark@+2 {{would map this nest, with a test on entry}}
#pragma nounroll
  for (int i = 0; i < n; i++)
    y[to[i]] = x[i];
}

static int halve(int n, double *x) {
  int steps = 0;
  // CHECK:      #pragma accel{{$}}
  // CHECK-NEXT: while
  // CHECK:      #pragma accel loop reduction(+: left){{$}}
  // CHECK-NEXT: for (int i
  // expected-remark@+1 {{'#pragma accel' would map loops inside this nest; a reduction}}
  while (1) {
    for (int i = 0; i < n; i++)
      x[i] /= 2;
    double left = 0;
    for (int i = 0; i < n; i++)
      left += x[i];
    printf("%d\n", steps++);
    if (left < 1000)
      return steps;
  }
}

// CHECK-NOT: #pragma
static void refused(int n, double *x) {
  // expected-remark@+1 {{no pragma for this nest: the loop over 'i' keeps its order: its iterations depend on each other through 'x'}}
  for (int i = 1; i < n; i++)
    x[i] = x[i - 1] / 2 + x[i];
  // expected-remark@+1 {{no pragma for this nest: each of its iterations prints}}
  for (int i = 0; i < n; i++)
    printf("%g\n", x[i]);
  // expected-remark@+1 {{no pragma for this nest: it does too little work}}
  for (int i = 0; i < 3; i++)
    x[i] = 1;
  // expected-remark@+1 {{no pragma for this nest: it is inside a macro}}
  CLEAR(x);
  int i = 0;
  goto middle;
  // expected-remark@+1 {{no pragma for this nest: a jump enters it}}
  for (; i < n; i++) {
  middle:
    x[i] = 2;
  }
}

__attribute__((unused)) static void unused(int n, double *x) {
  // expected-remark@+1 {{no pragma for this nest: it is in code that this file never uses}}
  EACH(i) x[i] = 0;
}

int main(void) {
  static double a[N][N], c[N][N];
  int to[N] = {0};
  // expected-remark@+1 {{keeps its order}}
  for (int i = 1; i < N; i++) {
    to[i] = (to[i - 1] + 37) % N;
    a[to[i]][to[i - 1] / 2] = i;
  }
  product(N, c, a);
  scatter(N, a[0], c[3], to);
  printf("%g %g\n", total(N * N, c[0]), total(N, a[0]));
  printf("%d\n", halve(N * N, c[0]));
  refused(N, a[0]);
}
