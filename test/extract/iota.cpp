// A range-for over std::views::iota is a counted loop.
// RUN: %compare -O1 -std=c++20

#include "Inputs/cases.h"

#include <ranges>
#include <span>

static int sizes(std::span<double> x) {
#pragma accel
  for (auto i : std::views::iota(size_t{0}, x.size()))
    x[i] = 2 * Y[i];
  return 0;
}

static int triangle(int n, int *a) {
#pragma accel
  for (const int &i : std::views::iota(-2, n))
    for (long j : std::views::iota(i, n))
      a[(i + 2) * 40 + j + 2] = i - 3 * j;
  return 0;
}

static int changed(int first, int n, int *a) {
#pragma accel
  for (int i : std::views::iota(first, n)) {
    int at = i;
    i += n--;
    a[at] = i + first++;
  }
  return n + first;
}

int main() {
  CASE(sizes({X, 50}));
  CASE(sizes({}));
  CASE(triangle(20, A));
  CASE(changed(3, 30, A));
}
