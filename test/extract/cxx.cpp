// C++: members, references, containers, lambdas and small classes.
// RUN: %compare -O1 -std=c++20

#include "Inputs/cases.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <span>
#include <vector>

template <class T> class Grid {
public:
  Grid(int rows, int cols) : rows(rows), cols(cols), cells(rows * cols, 1) {}
  T &operator()(int i, int j) { return cells[i * cols + j]; }

  T fill(const T *from) {
#pragma accel
    for (int i = 0; i < rows; ++i)
      for (int j = 0; j < cols; ++j)
        (*this)(i, j) += scale * from[std::min(i + j, cols - 1)];
    return cells[cells.size() / 2];
  }

private:
  static constexpr int scale = 3;
  int rows, cols;
  std::vector<T> cells;
};

static int containers(std::span<int> out, const std::vector<int> &in) {
  std::array<int, 3> weights = {2, -3, 5};
  int best = -1000;
#pragma accel
  for (std::size_t i = 0; i < out.size(); i++) {
    int sum = 0;
    for (std::size_t k = 0; k < weights.size(); k++)
      sum += weights[k] * in[i + k];
    out[i] = std::clamp(sum, -50, 50);
    best = std::max(best, sum);
    std::pair<int, int> ends(in[i], in[i + 2]);
    out[i] += std::min({ends.first, ends.second, sum});
  }
  return best;
}

static long ranges(std::vector<int> v, std::span<double> s) {
  long sum = 0;
#pragma accel
  {
    for (int &each : v)
      each *= 2;
    for (auto each : v)
      sum += each;
    for (double &each : s)
      each = std::sqrt(std::abs(each));
    for (auto it = v.begin() + 1; it != v.end(); ++it)
      *it += it - v.begin();
    for (int &each : C)
      ++each;
  }
  return sum + v.back();
}

struct Vec {
  double x = 0, y = 0;
  Vec() = default;
  Vec(double x, double y) : x(x), y(y) {}
  Vec operator+(const Vec &other) const { return {x + other.x, y + other.y}; }
  Vec &operator*=(double by) {
    x *= by;
    y *= by;
    return *this;
  }
};

template <class T> const T &smaller(const T &a, const T &b) {
  return b < a ? b : a;
}

static double classes(int n, double &last) {
  std::vector<Vec> points(n);
  std::vector<std::complex<double>> waves(n, {1, 2});
#pragma accel
  for (int i = 0; i < n; i++) {
    Vec v;
    v = v + Vec(X[i], smaller(Y[i], X[i]));
    v *= 2;
    points[i] = v;
    auto [x, y] = v;
    waves[i] = waves[i] * std::complex<double>(x, y) + 1.0;
    last = x > y ? X[i] : Y[i];
  }
  return points[n / 2].y + waves[n / 3].imag();
}

template <class Body> void forEach(int n, Body body) {
#pragma accel
  for (int i = 0; i < n; i++)
    body(i);
}

static int lambdas(int n, int *a, int by) {
  forEach(n, [&](int i) { a[i] += by; });
  forEach(n, [=](int i) { a[i] *= by; });
  int total = 0;
  [&] {
#pragma accel
    for (int i = 0; i < n; i++) {
      auto twice = [&](int k) { return 2 * a[k] + i; };
      total += twice(i) + twice(n - 1 - i);
    }
  }();
  return total;
}

struct Pair {
  int first, second;
};

static int bindings(int n, Pair *p) {
  auto [sum, unused] = Pair{0, 0};
#pragma accel
  for (int i = 0; i < n; i++) {
    p[i] = {p[i].second, -p[i].first};
    auto [x, y] = Vec(X[i], Y[i]);
    if (y > 0.0)
      sum += C[i];
  }
  return sum;
}

int main() {
  CASE(bindings(50, reinterpret_cast<Pair *>(A)));
  CASE(Grid<int>(9, 7).fill(A));
  CASE(containers({A, 60}, {B, B + 62}));
  CASE(ranges({B, B + 50}, {Y, 40}));
  CASE(classes(40, Y[100]));
  CASE(lambdas(50, A, 3));
}
