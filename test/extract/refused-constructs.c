// What the walk cannot follow is refused, and is not mistaken for something else.
// RUN: %accel-cc -std=c23 -c -o %t.o --accel-targets=cpu -Wno-pass-failed -Rpass-missed=accel \
// RUN:   -Xclang -verify -Xclang -verify-ignore-unexpected=note,remark %s
// REQUIRES: x86

// clang-format off
long expect(long, long);
void prefetch(void);
register unsigned long stack __asm__("rsp");

void names(int n, long *a) {
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = expect(i, 1); // expected-remark {{it calls 'expect', which may have side effects}}
#pragma accel
  for (int i = 0; i < n; i++)
    prefetch(); // expected-remark {{it calls 'prefetch', which may have side effects}}
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = stack; // expected-remark {{'stack' is not a plain variable}}
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = *(long *)__builtin_thread_pointer(); // expected-remark {{which kernels do not have}}
}

void clause(int n, int *a, int *w) {
#pragma accel
  {
    int m = a[0] * 0.5;
#pragma accel loop private(w[0 : m])
    for (int i = 0; i < n; i++) { // expected-remark {{'m' changes while the region runs}}
      w[0] = i;
      a[i] = w[0];
    }
  }
}
