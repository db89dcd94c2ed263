// A build for any x86-64 has vector kernels for each level, even at -O0.
// REQUIRES: x86
// RUN: %accel-cc --accel-targets=cpu -O0 -ffp-contract=fast -S %s -o - | FileCheck %s
// CHECK:      _avx512_{{.*}}_body:
// CHECK:      vfmadd{{.*}}pd {{.*}}zmm
// CHECK:      _avx2_{{.*}}_body:
// CHECK:      vfmadd{{.*}}pd {{.*}}ymm
// CHECK:      _baseline_{{.*}}_body:
// CHECK:      mulpd

// Levels below the file's own are left out, and nothing fuses when told not to.
// RUN: %accel-cc --accel-targets=cpu,cuda -march=x86-64-v4 -ffp-contract=off \
// RUN:   -O2 -S %s -o - | FileCheck %s --check-prefix=OWN \
// RUN:   --implicit-check-not=_avx2_ --implicit-check-not=_baseline_ \
// RUN:   --implicit-check-not=vfmadd --implicit-check-not=fma.rn
// OWN: _avx512_{{.*}}_body:
// OWN: mul.rn.f64

void axpy(int n, double a, const double *x, double *y) {
#pragma accel
  for (int i = 0; i < n; i++)
    y[i] += a * x[i];
}
