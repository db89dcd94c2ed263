// Templates, methods and lambdas get one remark for each nest that is written.
//
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s fixed.cpp
// RUN: %accel-c++ --accel-suggest -fsyntax-only %s -Xclang -verify
// RUN: %accel-c++ --accel-suggest -fsyntax-only -Xclang -fixit fixed.cpp
// RUN: env DEVICES=cpu bash %root/test/Inputs/compare.sh %t/fixed fixed.cpp
// RUN: grep -c '^#pragma accel' fixed.cpp | grep -x 4
// RUN: grep -x '2000 4000 1 6' fixed.expected
//
// The trial writes none of the command's files, and can read standard input.
// RUN: %accel-c++ --accel-suggest -xc++ - -c -o in.o -MD -MF in.d < %s 2>&1 \
// RUN:   | grep -c 'remark: .* would map' | grep -x 3
// RUN: grep -q '^in.o:' in.d

extern "C" int printf(const char *, ...);

template <class T> void fill(T *x, int n) {
  // expected-remark@+1 {{'#pragma accel' would map this nest}}
  for (int i = 0; i < n; i++)
    x[i] = 1;
}

struct Sum {
  double value = 0;
  void add(const double *x, int n) {
    // expected-remark@+1 {{'#pragma accel reduction(+: value)' would map}}
    for (int i = 0; i < n; i++)
      value += x[i];
  }
};

constexpr int factorial(int n) {
  int product = 1;
  // expected-remark@+1 {{no pragma for this nest: it is in code that this file never uses}}
  for (int i = 2; i <= n; i++)
    product *= i;
  return product;
}

// A function that has a directive is left alone.
static void marked(double *x, int n) {
#pragma accel
  for (int i = 0; i < n; i++)
    x[i] += 0.5;
}

int main() {
  static double x[4000];
  static int y[4000];
  fill(x, 4000);
  fill(y, 4000);
  Sum sum;
  sum.add(x, 2000);
  const auto scale = [](double *to, int n) {
    // clang-format off
    // expected-remark@+1 {{'#pragma accel' would map this nest}}
    if (n > 0) for (int i = 0; i < n; i++) to[i] *= 2;
    // clang-format on
  };
  marked(x, 4000);
  scale(x, 4000);
  constexpr int six = factorial(3);
  printf("%g %g %d %d\n", sum.value, x[7] * 1000 + 1000, y[5], six);
}

// A pragma that would be an error costs only its own nest.
#pragma GCC poison accel
void poisoned(double *x, int n) {
  // expected-remark@+1 {{no pragma for this nest: with one, the file has the error}}
  for (int i = 0; i < n; i++)
    x[i] = 0;
}
