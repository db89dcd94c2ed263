// Complex numbers give the host's results, special values included.
// RUN: %compare -O1

// The functions are inlined before widening, and so get vector math.
// RUN: %if x86 %{ %accel-cc --accel-targets=cpu -march=x86-64-v4 -S %s -o - \
// RUN:   | FileCheck %s --implicit-check-not='{{callq.(exp|sin|cos)@}}' %}
// CHECK: vfmadd{{.*}}pd {{.*}}zmm

#include <complex.h>
#include <math.h>
#include <stdio.h>

static const double Parts[] = {0,   -0.0,     1.5,       -3, 1e-300,
                               710, INFINITY, -INFINITY, NAN};
enum { P = sizeof Parts / sizeof *Parts, N = P * P };
static double complex z[N], pairs[N][N][2], single[N][4];
static float complex narrow[N][N][2];

static void print(double complex value, int digits) {
  double x = creal(value), y = cimag(value);
  printf("%.*g %.*g\n", digits, isnan(x) ? NAN : x, digits, isnan(y) ? NAN : y);
}

int main(void) {
  for (int i = 0; i < N; i++)
    z[i] = __builtin_complex(Parts[i / P], Parts[i % P]);
#pragma accel
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      pairs[i][j][0] = z[i] * z[j];
      pairs[i][j][1] = z[i] / z[j];
      narrow[i][j][0] = (float complex)z[i] * (float complex)z[j];
      narrow[i][j][1] = (float complex)z[i] / (float complex)z[j];
    }
#pragma accel
  for (int i = 0; i < N; i++) {
    single[i][0] = cexp(z[i]);
    single[i][1] = clog(z[i]);
    single[i][2] = csqrt(z[i]);
    single[i][3] = cabs(z[i]) + carg(z[i]);
  }
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < 2 * N; j++) {
      print(pairs[i][j / 2][j % 2], 17);
      print(narrow[i][j / 2][j % 2], 9);
    }
    for (int k = 0; k < 4; k++)
      print(single[i][k], 10);
  }
}
