// What the walk cannot follow is refused, and is not mistaken for something else.
// RUN: %accel-cc -std=c++20 -c -o %t.o --accel-targets=cpu -Wno-pass-failed -Rpass-missed=accel \
// RUN:   -Xclang -verify -Xclang -verify-ignore-unexpected=note,remark %s

// clang-format off
#include <algorithm>

static auto times(int k) { return [k](int x) { return x * k; }; }
static int raise(int &x) { return x += 5, 1; }

void refused(int n, const int *b, int *a) {
#pragma accel
  for (int i = 0; i < n; i++) {
    auto twice = times(2); // expected-remark {{'times' returns a lambda that has captures}}
    auto thrice = times(3);
    a[i] = twice(i) + thrice(1);
  }
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = &std::max(b[i], b[i + 1]) - b; // expected-remark {{refers to one of two objects}}
#pragma accel
  for (int i = 0; i < n; i++) {
    int m = b[i];
    a[i] = std::max(m, raise(m)); // expected-remark {{'raise(m)' changes what it is compared with}}
  }
  int k = 0;
#pragma accel
  for (int i = 0; i < n; i++)
    (a[k++] = 1) += 2; // expected-remark {{cannot be followed to an array}}
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = const_cast<volatile int &>(k); // expected-remark {{is volatile}}
}

template <typename T> struct Box { T items[1]; };
static auto boxed(int k) { auto get = [k] { return k; }; return Box<decltype(get)>{{get}}; }
struct Pair { int first, second; };

void copied(int n, Pair *out) {
#pragma accel
  for (int i = 0; i < n; i++)
    out[i].first = boxed(i).items[0](); // expected-remark {{'boxed' returns a lambda that has captures}}
#pragma accel
  for (int i = 0; i < n; i++) {
    Pair x{i, 1}, y{2, i};
    out[x.first++] = i & 1 ? x : y; // expected-remark {{changes what is assigned to it}}
  }
}
