// What keeps a region from being affine points at the construct, and says what would help.
// RUN: %accel-cc -c -o %t.o --accel-targets=cpu -Wno-pass-failed -Rpass-missed=accel \
// RUN:   -Xclang -verify -Xclang -verify-ignore-unexpected=note,remark %s
// RUN: %accel-cc -O2 -c -o %t.o --accel-targets=cpu -Wno-pass-failed -Rpass-missed=accel \
// RUN:   -Xclang -verify -Xclang -verify-ignore-unexpected=note,remark %s
// RUN: %accel-cc -fsyntax-only %s 2>&1 | FileCheck %s

// clang-format off
#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <string.h>

int elsewhere(int);
__attribute__((weak)) int hook(int n) { return n; }
static int depth(int n) {
  // expected-remark@+1 {{'depth' is recursive; write it as a loop}}
  return n ? depth(n / 2) + 1 : 0;
}

void calls(int n, int *a, int (*f)(int)) {
#pragma accel
  for (int i = 0; i < n; i++)
    // expected-remark@+1 {{it calls 'elsewhere', which may have side effects; define it in this file}}
    a[i] = elsewhere(i);
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = depth(i);
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = hook(i); // expected-remark {{'hook' is weak, so the linker may replace it}}
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = f(i); // expected-remark {{'f' is not known until the program runs}}
#pragma accel
  for (int i = 0; i < n; i++)
    assert(a[i] > 0); // expected-remark {{define NDEBUG}}
}

void library(int n, char *s, double *x) {
#pragma accel
  for (int i = 0; i < n; i++)
    s[i] = toupper(s[i]); // expected-remark {{it calls 'toupper', which kernels do not have}}
#pragma accel
  for (int i = 0; i < strlen(s); i++) // expected-remark {{it calls 'strlen', which kernels do not have; compute it before the region}}
    x[i] = 0;
#pragma accel
  for (double t = 0; t < 1; t += 0.1) // expected-remark {{the counter 't' is not an integer; count with one}}
    x[0] += t;
}

void types(int n, double *x, volatile int *port, long double wide) {
#pragma accel
  for (int i = 0; i < n; i++)
    x[i] = port[i]; // expected-remark {{'port[i]' is volatile}}
#pragma accel
  for (int i = 0; i < n; i++)
    x[i] = wide; // expected-remark {{'wide' has the type 'long double'}}
}

int exits(int n, int *a) {
#pragma accel
  for (int i = 0; i < n; i++)
    if (a[i]++)
      break; // expected-remark {{this 'break' makes each iteration depend on those before it}}
#pragma accel
  for (int i = 0; i < n; i++)
    if (a[i])
      return i; // expected-remark {{this statement leaves the region early}}
#pragma accel
  for (int i = 1; i < n; i *= 2) // expected-remark {{the length of this loop cannot be told from 'i < n'}}
    a[0] += i;
#pragma accel
  for (int i = 0; i < n; i++) // expected-remark {{the counter 'i' may be changed through a pointer}}
    a[0] += *&i;
  return 0;
}

void labels(int n, int *a) {
#pragma accel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      if (a[j]++)
        goto outer; // expected-remark {{this 'goto' does not go to the end of its own loop's body}}
  outer:;
  }
#pragma accel
  for (int i = 0; i < n; i++) {
    if (a[i])
      goto last; // expected-remark {{this 'goto' does not go}}
  last:
    a[i]++;
  }
#pragma accel
  for (int i = 0; i < n; i++)
    switch (a[i]) {
    case 0: {
      a[i] = 5;
      break;
    case 1: // expected-remark {{this label is inside another statement}}
      a[i] = 6;
    }
    }
}

void pointers(int n, double **rows, double *u, double *v, const int *index) {
#pragma accel
  for (int i = 0; i < n; i++)
    rows[i][0] = 0; // expected-remark {{the pointer 'rows[i]' is loaded from memory}}
#pragma accel
  for (int i = 0; i < n; i++)
    rows[i] = u + i; // expected-remark {{this puts a pointer into memory}}
#pragma accel
  for (int i = 0; i < n; i++)
    u[i] = v[index[i]]; // expected-remark {{the extent of 'v' is not known; add 'map(to: v[0:length])'}}
#pragma accel
  for (int i = 0; i < n; i++)
    u[i] = modf(u[i], &v[index[i]]); // expected-remark {{the subscript of '&v[index[i]]' depends on data}}
#pragma accel
  for (int t = 0; t < n; t++) {
    double *old = u; // expected-remark {{'u' may point into more than one array here}}
    u = v;
    v = old;
  }
}

void wide(int n, __int128 k, int *a, const int *b) {
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = *(b + k); // expected-remark {{'k' is wider than 64 bits}}
#pragma accel
  for (int i = 0; i < n; i++) {
    const int *p = b;
    p += k; // expected-remark {{'k' is wider than 64 bits}}
    a[i] = *p;
  }
#pragma accel
  for (int i = 0; i < n; i++) {
    int part[k]; // expected-remark {{'k' is wider than 64 bits}}
    a[i] = sizeof part;
  }
#pragma accel map(to: b[0:k]) // expected-remark {{'k' is wider than 64 bits}}
  for (int i = 0; i < n; i++)
    a[i] = b[a[i]];
}

void lengths(int n, int *a) {
#pragma accel
  for (int i = 1; i < n; i++) {
    int part[i]; // expected-remark {{the length 'i' changes while the region runs}}
    a[i] = part[0] = 1;
  }
  // CHECK: warning: the region writes 'a', so it is copied back
#pragma accel map(to : a[0 : n])
  for (int i = 0; i < n; i++)
    a[i] = 0;
}
