// What each target's kernels make of math functions.
// DEFINE: %{cc} = rm -rf %t && %accel-cc -O2 -Werror -S %s -o %t.s \
// DEFINE:   --accel-save-temps=%t

// With FMA they are vector code. Without, they are the C library's.
// RUN: %{cc} --target=x86_64-linux-gnu --accel-targets=cpu
// RUN: cat %t/*.avx512.ll | FileCheck %s --check-prefixes=OWN,WIDE -DN=16
// RUN: cat %t/*.avx2.ll | FileCheck %s --check-prefixes=OWN,WIDE -DN=8
// RUN: cat %t/*.baseline.s | FileCheck %s --check-prefix=LIBM \
// RUN:   --implicit-check-not=fma
// RUN: %{cc} --target=aarch64-linux-gnu --accel-targets=cpu
// RUN: cat %t/*.neon.ll | FileCheck %s --check-prefixes=OWN,WIDE -DN=4
// OWN-NOT: {{@(llvm\.)?(exp|sin|cos|pow)[.(]}}
// WIDE: @llvm.fma.v[[N]]f64
// OWN-NOT: {{@(llvm\.)?(exp|sin|cos|pow)[.(]}}
// LIBM: exp@

// A GPU needs no toolkit, and its roots and quotients stay exact.
// RUN: %{cc} --accel-targets=cuda --accel-cuda-path=%t.nowhere
// RUN: cat %t/*.ptx | FileCheck %s --check-prefix=PTX \
// RUN:   --implicit-check-not=.extern --implicit-check-not=.local
// RUN: %{cc} --accel-targets=cuda,cpu -ffast-math
// PTX-DAG: sqrt.rn.f32
// PTX-DAG: div.rn.f32

// Of many calls, only some are inlined.
// RUN: %{cc} --target=x86_64-linux-gnu --accel-targets=cpu -DMANY
// RUN: cat %t/*.avx2.ll | FileCheck %s --check-prefix=MANY
// MANY-COUNT-50: call <8 x double> @math.exp.v8(

double exp(double), sin(double), cos(double), pow(double, double);
float sqrtf(float), expf(float);

#define FOUR(x) exp(exp(exp(exp(x))))
#define SIXTEEN(x) FOUR(FOUR(FOUR(FOUR(x))))

void f(int n, float *restrict s, double *restrict d) {
#pragma accel
  for (int i = 0; i < n; i++) {
    s[i] = sqrtf(s[i]) / expf(s[i]);
    d[i] = exp(d[i]) + sin(d[i]) * cos(d[i]) + pow(d[i], 2.5);
#ifdef MANY
    d[i] = SIXTEEN(SIXTEEN(SIXTEEN(SIXTEEN(d[i]))));
#endif
  }
}
