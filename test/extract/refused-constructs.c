// What the walk cannot follow is refused, and is not mistaken for something else.
// RUN: %accel-cc -std=c23 -fsyntax-only -Xclang -verify -Xclang -verify-ignore-unexpected=note %s
// REQUIRES: x86

// clang-format off
long expect(long, long);
void prefetch(void);
register unsigned long stack __asm__("rsp");

void names(int n, long *a) {
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = expect(i, 1); // expected-warning {{it calls 'expect', which may have side effects}}
#pragma accel
  for (int i = 0; i < n; i++)
    prefetch(); // expected-warning {{it calls 'prefetch', which may have side effects}}
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = stack; // expected-warning {{'stack' is not a plain variable}}
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = *(long *)__builtin_thread_pointer(); // expected-warning {{which kernels do not have}}
}

void clause(int n, int *a, int *w) {
#pragma accel
  {
    int m = a[0] * 0.5;
#pragma accel loop private(w[0 : m])
    for (int i = 0; i < n; i++) { // expected-warning {{'m' changes while the region runs}}
      w[0] = i;
      a[i] = w[0];
    }
  }
}
