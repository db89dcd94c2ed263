// LLVM rounds a product of two constants before it adds to it, and fuses three
// constants on any processor. Kernels round as the original code does.
// RUN: %compare -O2 -march=native
// RUN: env ACCEL_DEVICE=host %t | diff %t.expected -
// RUN: %compare -O0 -march=native
// RUN: %compare -O2 -march=native -fsanitize=pointer-overflow -fsanitize-trap=all
// RUN: %compare -O1 -g

#include <stdio.h>

enum { N = 100 };
double x[N], y[N];

static void show(const char *name) {
  for (int i = 0; i < N; i++)
    printf("%s %a\n", name, y[i]);
}

void locals(int n) {
  double a = 0.1, b = 0.3;
#pragma accel
  for (int i = 0; i < n; i++)
    y[i] = a * b + x[i];
  show("locals");
}

void three(int n) {
  double a = 0.1, b = 0.3, c = -0.03;
#pragma accel
  for (int i = 0; i < n; i++)
    y[i] = x[i] * (a * b + c);
  show("three");
}

void derived(int n) {
  int cells = N / 2 + 1;
  const double h = 1.0 / cells;
  float rate = 1.53f;
#pragma accel
  for (int i = 0; i < n; i++) {
    double scaled = rate / h;
    y[i] = scaled * (h / 2601) + x[i];
    y[i] += cells * (0.03 / 51) + x[i];
  }
  show("derived");
}

void members(int n) {
  struct {
    int steps;
    double a, b;
  } given = {3, 0.1, 0.3};
#pragma accel
  for (int i = 0; i < n; i++)
    y[i] = given.a * given.b + x[i];
  show("members");
}

static double neverSet = 0.1, laterSet = 0.7;

void statics(int n) {
#pragma accel
  for (int i = 0; i < n; i++)
    y[i] = neverSet * 0.3 + x[i];
  show("never set");
#pragma accel
  for (int i = 0; i < n; i++)
    y[i] = laterSet * 0.3 + x[i];
  show("later set");
}

__attribute__((noinline)) static void arguments(int n, double a, double b) {
#pragma accel
  for (int i = 0; i < n; i++)
    y[i] = a * b + x[i];
  show("arguments");
}

__attribute__((noinline)) static void integers(int n, int cells, int unknown) {
#pragma accel
  for (int i = 0; i < n; i++)
    y[i] = (cells + 1) * (0.03 / 51) + x[i];
  show("known integer");
#pragma accel
  for (int i = 0; i < n; i++)
    y[i] = unknown * (0.03 / 51) + x[i];
  show("unknown integer");
}

void changing(int n) {
  double a = 0.1, b = 0.3;
#pragma clang loop unroll(disable)
  for (int pass = 0; pass < n / 40; pass++) {
#pragma accel
    for (int i = 0; i < n; i++) {
      y[i] = a * b + x[i];
      if (i == n - 1)
        b = y[i] + 0.7;
    }
    show("changing");
    a += x[pass];
  }
}

int main(int argc, char **argv) {
  volatile int n = N;
  for (int i = 0; i < N; i++)
    x[i] = -0.03 + 1e-4 * i * argc;
  laterSet = 0.1 * argc;
  locals(n);
  three(n);
  derived(n);
  members(n);
  statics(n);
  arguments(n, 0.1, 0.3);
  integers(n, 50, 50 + argc);
  changing(n);
}
