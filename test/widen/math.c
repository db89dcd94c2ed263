// With FMA, math functions become vector code that gives the scalar code's bits.
// RUN: %if x86 %{ %show 16 | FileCheck %s \
// RUN:   --implicit-check-not='{{@(exp|log|pow|erf|erfc|sin|tgamma)f?\(}}' %}
// RUN: %against-scalar 2
// RUN: %against-scalar 16 -march=native -fno-math-errno

#include <complex.h>
#include <math.h>

#define SAME(x, y) (isnan(x) ? isnan(y) : (x) == (y))
#include "Inputs/lanes.h"

// CHECK-LABEL: @wide_doubles(
// CHECK: @llvm.fma.v16f64
// CHECK: @llvm.sqrt.v16f64
KERNEL(doubles, double, 4) {
  out[i] = exp(a[i]) + sqrt(fabs(b[i]));
  out[n + i] = a[i] > 0 ? log(a[i]) : pow(b[i], 2);
  out[2 * n + i] = erfc(a[i] / 50);
  out[3 * n + i] = tgamma(a[i] / 7);
}

// CHECK-LABEL: @wide_floats(
// CHECK: @llvm.fma.v16f32
KERNEL(floats, float, 3) {
  out[i] = powf(a[i], b[i] / 32);
  out[n + i] = erff(a[i] / 40);
  out[2 * n + i] = sinf(a[i]);
}

static const double special[] = {0,   -0.0,     1.5,       -800,
                                 710, INFINITY, -INFINITY, NAN};

KERNEL(extrema, double, 2) {
  out[i] = fmax(special[i % 8], special[i / 8 % 8]);
  out[n + i] = fmin(special[i % 8], special[i / 8 % 8]);
}

KERNEL(complex_float, float, 4) {
  float complex z = ((const float complex *)a)[i];
  ((float complex *)out)[i] = cexpf(z);
  out[2 * n + i] = cabsf(z);
  out[3 * n + i] = cargf(z * z / (z + 0.5f));
}

KERNEL(annex_g, double, 4) {
  double complex x = __builtin_complex(special[i % 8], special[i / 8 % 8]);
  double complex y = __builtin_complex(a[i], special[i / 3 % 8]);
  ((double complex *)out)[i] = x * y;
  ((double complex *)out)[n + i] = x / y;
}
