// A directive makes a block of its statement, and a block has no value.
// RUN: %accel-cc -fsyntax-only -Xclang -verify %s

int count(int *);

int result(int n, int *a) {
  return ({
#pragma accel data map(a[0 : n])
    count(a);
  }); // expected-error {{a directive cannot apply to the result of a statement}}
}
