// Each item that its clause cannot take is one error.
// RUN: %accel-cc -fsyntax-only -ferror-limit=0 -Xclang -verify %s

// clang-format off
#define LOOP for (int i = 0; i < n; i++) a[i] = 0;
struct Flags { int On : 1; };
struct View { double *data; int size; } view;

void f(int n, int *a, int **rows, void *bytes, double x, struct Flags flags) {
  int fixed[8];
  const int limit = 4;
#pragma accel tile(0) // expected-error {{a size must be positive, not 0}}
  LOOP
#pragma accel threads(8, -2) // expected-error {{a size must be positive, not -2}}
  LOOP
#pragma accel tile(n) // expected-error {{a size must be a constant}}
  LOOP
#pragma accel tile(~0ull) // expected-error {{a size must be at most 2147483647}}
  LOOP
#pragma accel tile(1.5) // expected-error {{expected an integer, not 'double'}}
  LOOP
#pragma accel reduction(+: a) // expected-error {{the size of 'a' is unknown; write a section, such as 'a[0:n]'}}
  LOOP
#pragma accel reduction(^: x) // expected-error {{cannot reduce values of type 'double' with '^'}}
  LOOP
#pragma accel reduction(+: view) // expected-error {{cannot reduce values of type 'struct View'}}
  LOOP
#pragma accel reduction(+: limit) // expected-error {{cannot reduce into 'limit', which is const}}
  LOOP
#pragma accel private(n + 1) // expected-error {{expected a variable or an array section}}
  LOOP
#pragma accel data use_device_ptr(n) // expected-error {{takes the name of a pointer or an array}}
  LOOP
#pragma accel update to(a) // expected-error {{the size of 'a' is unknown}}
#pragma accel update to(f) // expected-error {{expected a variable or an array section}}
#pragma accel update to(n[0:1]) // expected-error {{a section needs an array or a pointer, not 'int'}}
#pragma accel update to(a[0:x]) // expected-error {{expected an integer, not 'double'}}
#pragma accel update to(a[0:-1]) // expected-error {{the length of a section cannot be negative}}
#pragma accel update to(fixed[4:5]) // expected-error {{section 'fixed[4:5]' reaches outside its array of type 'int[8]'}}
#pragma accel update to(rows[0:n][0:n]) // expected-error {{goes through an array of pointers}}
#pragma accel update to(bytes[0:n]) // expected-error {{cannot have elements of type 'void'}}
#pragma accel update to(flags.On) // expected-error {{'flags.On' has no address}}
}
