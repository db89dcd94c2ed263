// A variable that a callee only reads through a reference is still followed.
// RUN: %compare -O1 -std=c++20

#include "Inputs/cases.h"

#include <utility>

static double pairs(int n) {
  std::pair<int, double> all[40];
#pragma accel
  for (int i = 0; i < n; ++i) {
    all[i] = {i, X[i]};
    A[i] = std::make_pair(i, 3).first;
  }
  return all[n - 1].first + all[7].second;
}

static void bump(int &x) { x++; }
template <class T> static void relay(T &&x) { bump(std::forward<T>(x)); }
static int peek(int &x, int &y) { return y += x; }
struct Bumper {
  int old;
  Bumper(int &x) : old(x++) {}
};
struct Heir : Bumper {
  using Bumper::Bumper;
};

static int changed(int n) {
  int a = 0, b = 0, c = 0;
#pragma accel
  for (int i = 0; i < n; ++i) {
    relay(a);
    peek(i, b);
    Bumper bumper(c);
    A[i] = a + b + c + bumper.old;
  }
  return a + b + c;
}

static int down(int &k) {
  return k ? [&] { return k--, down(k); }() : 0;
}

static int changedBefore(int n, int m) {
  auto rows = (double (*)[n])X;
  auto others = (double (*)[m])Y;
  Heir heir(n);
  down(m);
#pragma accel
  for (int i = 0; i < 4; ++i)
    rows[i][1] = others[i][2];
  return n + m;
}

int main() {
  CASE(pairs(40));
  CASE(changed(30));
  CASE(changedBefore(5, 6));
}
