// With traps enabled, a region traps only where the original code does.
// REQUIRES: x86
// RUN: %compare -O2
// RUN: not --crash env ACCEL_DEVICE=cpu %t zero
// RUN: not --crash env ACCEL_DEVICE=emu %t zero
// RUN: %accel-cc -ffp-exception-behavior=strict -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: this region runs as the original code: its function may test or change the floating-point environment

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <fenv.h>
#include <stdio.h>

enum { N = 10001 };
double mass[N], force[N];
int parts[N], share[N];

int main(int argc, char **argv) {
  for (int i = 0; i < N; i++)
    force[i] = mass[i] = parts[i] = 1 + i % 5;
  mass[77] = argc == 1;
  feenableexcept(FE_DIVBYZERO | FE_INVALID);
#pragma accel
  for (int i = 0; i < N; i++)
    force[i] /= mass[i];
#pragma accel
  for (int i = 0; i < N; i++)
    share[i] = 1000 / parts[i];
  printf("%g %d\n", force[N - 1], share[N - 2]);
}
