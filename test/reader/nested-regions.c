// A loop may call a function that has a region, wherever that is defined.
//
// RUN: env MAY_REFUSE=1 DEVICES="cpu:3 emu" %compare -O0
// RUN: env MAY_REFUSE=1 DEVICES="cpu:3 emu" %compare -O2
// RUN: FileCheck %s --implicit-check-not=accel_region < %t.messages
//
// CHECK: it calls 'before', which has a region of its own

#include <stdio.h>

enum { N = 40, M = 4000 };
static int a[N][M], to[M];

static void before(int *row, int n) {
#pragma accel
  for (int j = 0; j < n; j++)
    row[to[j]] += j;
}

void after(int *row, int n);

#define CALLS(f)                                                               \
  _Pragma("accel") for (int i = 0; i < N; i++) f(a[i], M - i);                 \
  _Pragma("accel independent") for (int i = 0; i < N; i++) f(a[i], M - i);

int main(void) {
  for (int j = 0; j < M; j++)
    to[j] = j * 7 % M;
  CALLS(before)
  CALLS(after)
  printf("%d %d %d\n", a[0][7], a[N - 1][14], a[5][M - 7]);
}

void after(int *row, int n) {
#pragma accel
  for (int j = 0; j < n; j++)
    row[j] += 2 * j;
}
