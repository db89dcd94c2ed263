// ACCEL_VERIFY finds directives that do not tell the truth, and nothing else.
//
// RUN: %cc %unseen --accel-strict %s -lm -o %t
// RUN: env ACCEL_VERIFY=1 ACCEL_DEVICE=emu %t 2>&1 | FileCheck %s --implicit-check-not=verify:
// RUN: env ACCEL_VERIFY=1 ACCEL_DEVICE=cpu %t 2>&1 | FileCheck %s --implicit-check-not=verify:
// RUN: env ACCEL_VERIFY=1 %t 2>&1 | FileCheck %s --implicit-check-not=verify:
// RUN: not env ACCEL_VERIFY=1 ACCEL_STRICT=1 %t 2>&1 | FileCheck %s --check-prefix=STRICT

#include <accel.h>
#include <math.h>
#include <stdio.h>

enum { N = 5000 };
static int before[N], counts[N];
static double x[N], y[N], m[4][8];

static void falselyIndependent(void) {
  // CHECK: verify.c:[[@LINE+2]]: verify: counts[{{[0-9]+}}] is {{[0-9]+}} on {{cpu|emu}}, but {{[0-9]+}} in the original code
  // STRICT: verify.c:[[@LINE+1]]: error: verify: counts[
#pragma accel independent
  for (int i = 1; i < N; i++)
    counts[i] = counts[before[i]] + 1;
}

static void shortMap(const double *table) {
  // CHECK: verify.c:[[@LINE+1]]: verify: y[101] is nan on {{cpu|emu}}, but 100 in the original code
#pragma accel map(to : table[0 : 100])
  for (int i = 0; i < 200; i++)
    y[i] = table[before[i]];
}

static void forgottenUpdate(void) {
#pragma accel data map(tofrom : m)
  for (int t = 0; t < 3; t++) {
    // CHECK: verify.c:[[@LINE+2]]: verify: unseen code has changed 'm' on the host; add 'update to(m)'
    // CHECK: verify.c:[[@LINE+1]]: verify: m[2][5] is 2 on {{cpu|emu}}, but 41 in the original code
#pragma accel
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 8; j++)
        m[i][j] += 1;
    m[2][5] = 40;
  }
}

static double reordered(void) {
  double sum = 0;
#pragma accel reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += sin(x[i]) / (i + 1);
  return sum;
}

static long advanced(double *p) {
#pragma accel
  for (int i = 0; i < N; i++)
    *p++ = x[i];
  return p - y;
}

static void pinned(void) {
#pragma accel data map(tofrom : x)
  {
    accel_device_pointer(x);
    for (int t = 0; t < 2; t++) {
#pragma accel
      for (int i = 0; i < N; i++)
        x[i] += 1;
    }
  }
}

int main(void) {
  for (int i = 1; i < N; i++)
    before[i] = i - 1, x[i] = i;
  falselyIndependent();
  shortMap(x);
  forgottenUpdate();
  // The program goes on with the original code's results.
  // CHECK: 4999 198 3 {{0\.[0-9]+}}
  printf("%d %g %g %f\n", counts[N - 1], y[199], m[0][0], reordered());
  // CHECK: 5000
  printf("%ld\n", advanced(y));
  pinned();
  // CHECK: x[5] = 7{{$}}
  printf("x[5] = %g\n", x[5]);
}
