// A loop that no rung takes gets the reason, and advice that helps.
// RUN: %accel-cc -O2 --accel-targets=cpu -c -o %t.o -Xclang -verify -Xclang -verify-ignore-unexpected=note %s
// RUN: %accel-cc -O2 --accel-targets=cpu -c -o %t.o --accel-strict -DTAKEN %s

// clang-format off
#include <stdio.h>

#ifdef TAKEN
#define ADVISED(clause) _Pragma(#clause)
#else
#define ADVISED(clause) _Pragma("accel")
#endif

double elsewhere(double);

double advised(int n, double *y, double **x, double (*f)(double), _Atomic int *count) {
  double sum = 0;
  ADVISED(accel reduction(+: sum)) // expected-warning {{add 'reduction(+: sum)'}}
  for (int i = 0; i < n; i++) sum += x[i][0];
  ADVISED(accel independent) // expected-warning {{it calls 'elsewhere', whose body the compiler cannot see; add 'independent'}}
  for (int i = 0; i < n; i++) y[i] = elsewhere(y[i]);
  ADVISED(accel independent) // expected-warning {{it calls a function through a pointer; add 'independent'}}
  for (int i = 0; i < n; i++) y[i] = f(y[i]);
  ADVISED(accel independent) // expected-warning {{it makes a volatile or atomic access; add 'independent'}}
  for (int i = 0; i < n; i++) *count += i;
  return sum;
}

#ifndef TAKEN
void sequential(int n, double *y, double **x) {
  double carried = 0;
#pragma accel // expected-warning {{its iterations depend on each other through 'carried'}}
  for (int i = 0; i < n; i++) y[i] = carried = carried / 2 + x[i][0];
#pragma accel // expected-warning {{its iterations depend on each other through 'y'}}
  for (int i = 1; i < n; i++) y[i] = y[i - 1] + x[i][0];
#pragma accel // expected-warning {{its number of iterations is not known when it starts}}
  for (int i = 0; x[i]; i++) y[i] = x[i][0];
#pragma accel // expected-warning {{each of its iterations prints}}
  for (int i = 0; i < n; i++) printf("%g\n", y[i]);
#pragma accel independent // expected-warning {{it may end early}}
  for (int i = 0; i < n; i++) if (elsewhere(y[i]) > 0) break;
}

// Without the stores, an inspection would never end, or read through null.
void misled(int n, int **state, double **y) {
#pragma accel // expected-warning {{it writes 'state', which also decides what it does}}
  for (int i = 0; i < n; i++) while (state[i][0] > 0) y[i][i] += state[i][0]--;
#pragma accel // expected-warning {{it writes 'state', which also decides what it does}}
  for (int i = 0; i < n; i++) {
    state[i][i & 1] = 0;
    if (state[i][0]) y[i][0] = 1;
  }
}
#endif
