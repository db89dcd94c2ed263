// Structured bindings, and references to temporaries, declared in a region.
// RUN: %compare -O1 -std=c++20

#include "Inputs/cases.h"

#include <array>
#include <tuple>
#include <utility>

static std::pair<int, int> Pairs[50];
static std::array<double, 2> Points[50];
static std::tuple<int, double> Tuples[50];

struct Split {
  int whole;
  template <int I> int get() const { return I ? whole % 8 : whole / 8; }
};
template <> struct std::tuple_size<Split> : std::integral_constant<int, 2> {};
template <size_t I> struct std::tuple_element<I, Split> {
  using type = int;
};

static int copied(int n) {
#pragma accel
  for (int i = 0; i < n; i++) {
    auto [a, b] = Pairs[i];
    a += 3;
    A[i] = a * b + Pairs[i].first;
  }
  return 0;
}

static double referred(int n) {
#pragma accel
  for (int i = 0; i < n; i++) {
    const auto &[x, y] = Points[i];
    auto &[k, sum] = Tuples[i];
    sum += k * x - y;
  }
  return std::get<1>(Tuples[n - 1]);
}

static int computed(int n) {
#pragma accel
  for (int i = 0; i < n; i++) {
    auto [high, low] = Split{A[i]};
    const int &next = i + 1;
    int &&sum = 0;
    for (int k = 0; k < 3; k++)
      sum += low++;
    B[next] = high - sum;
  }
  return 0;
}

static int captured(int n) {
#pragma accel
  for (int i = 0; i < n; i++)
    if (C[i]) {
      auto [a, b] = Pairs[i];
      auto old = [a, &b] { return a * 100 + b; };
      a = b = 7;
      A[i] = old() + a;
    }
  return 0;
}

int main() {
  for (int i = 0; i < 50; i++) {
    Pairs[i] = {i, 2 * i + 1};
    Points[i] = {i / 4.0, 9.0 - i};
    Tuples[i] = {i % 5, i};
  }
  CASE(copied(50));
  CASE(referred(50));
  CASE(computed(50));
  CASE(captured(50));
}
