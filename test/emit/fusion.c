// Kernels fuse a multiply and an add exactly where the original code does.
// RUN: %compare -O2
// RUN: %if x86 %{ FileCheck %s < %t.messages %}
// RUN: %compare -O0 -march=native
// RUN: %compare -O2 -march=native
// RUN: %compare -O2 -march=native -ffp-contract=off
// RUN: FileCheck %s --check-prefix=OFF < %t.messages
//
// DEFINE: %{ptx} = rm -rf %t.d && %accel-cc -O2 -c %s -o %t.o --accel-targets=cuda --accel-save-temps=%t.d
// RUN: %{ptx} -ffp-contract=off && not grep fma %t.d/*.ptx
// RUN: %{ptx} -ffp-contract=fast -Rpass-missed=accel 2>&1 | not grep fused
// RUN: grep -q fma.rn.f64 %t.d/*.ptx
// RUN: %if x86 %{ %{ptx} && not grep fma %t.d/*.ptx %}
// RUN: %if x86 %{ %{ptx} -mfma && grep -q fma.rn.f64 %t.d/*.ptx %}
//
// CHECK: not fused, {{.*}}; -march=native or -ffp-contract=fast would make the kernels faster
// OFF: not fused, {{.*}}-ffp-contract=fast would

#include <stdio.h>

enum { N = 1001 };
double a[N], b[N], gap[N], apart[N];
float single[N];

static double times(double x, double y) { return x * y; }

int main(int argc, char **argv) {
  for (int i = 0; i < N; i++)
    a[i] = b[i] = 0.1 * (i + argc);
#pragma accel
  for (int i = 0; i < N; i++) {
    gap[i] = a[i] * a[i] - b[i] * b[i];
    double square = a[i] * a[i];
    apart[i] = square - times(b[i], b[i]);
    single[i] = 1;
    single[i] -= (float)a[i] * (float)b[i];
  }
  for (int i = 0; i < N; i++)
    printf("%a %a %a\n", gap[i], apart[i], single[i]);
}
