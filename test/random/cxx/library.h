// The start of each random C++ program. It is precompiled.

#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstring>
#include <functional>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

// Optimising the code around a region would take time, and test nothing.
#define DRIVER __attribute__((optnone, noinline))

extern "C" {
void begin(int run);
void record(const char *name, const char *layout, const void *data,
            size_t bytes);
void run_program(long seed);
}

// Small numbers, which last until showAll prints them. T is double, float or
// unsigned.
template <class T> std::vector<T> &numbers(const char *name, long count);
// The same in rows of `width`.
template <class T>
std::vector<std::vector<T>> &rows(const char *name, long count);
// The numbers from 0 to count - 1, shuffled; perhaps with one of them twice.
std::vector<int> &positions(long count, bool repeats);
void showAll();
void show(const char *name, double value);

inline constexpr int width = 4;

inline unsigned whole(double x) {
  return x > -7 && x < 7 ? int(x * 16) + 112 : 3;
}

// Ways to reach elements.

template <class T> struct Strided {
  T *start;
  long stride;
  T &operator()(long i) const { return start[i * stride]; }
};

// Its first subscript is `origin`, which may be anywhere in the range of long.
template <class T> struct Shifted {
  T *start;
  long origin;
  T &operator[](long i) const { return start[i - origin]; }
};

struct Tag {
  long tag = 5;
};
template <class T> struct Base {
  T *start;
  T &get(long i) const { return start[i]; }
};
template <class T> struct Derived : Tag, Base<T> {};
template <class T> T &throughBase(const Base<T> *base, long i) {
  return base->get(i);
}

template <class T> struct Grid {
  T *start;
  size_t columns;
  T &operator()(size_t i, size_t j) const { return start[i * columns + j]; }
  std::span<T> operator[](size_t i) const {
    return {start + i * columns, columns};
  }
};

template <class T> struct Proxy {
  T &element;
  operator T() const { return element + 1; }
  void operator=(T x) const { element = x - 1; }
};

// Objects whose construction, copying or end shows.

template <class T> struct Pair {
  T x = 1, y = x + 2;
  Pair operator+(const Pair &other) const { return {x + other.y, y - other.x}; }
  Pair &operator+=(const Pair &other) {
    x += other.x;
    y += other.x;
    return *this;
  }
};

template <class T> struct Counted {
  T value;
  explicit Counted(T x) : value(x) {}
  Counted(T x, T &out) : Counted(x + out) { out = x; }
  Counted(const Counted &other) : value(other.value + 1) {}
  Counted(Counted &&other) : value(std::exchange(other.value, 2)) {}
  Counted &operator=(const Counted &other) {
    value = other.value - value;
    return *this;
  }
};
template <class T> Counted<T> elided(T x) { return Counted<T>(x); }
template <class T> Counted<T> passed(Counted<T> x) { return x; }

template <class T> struct OnExit {
  T &out;
  T value;
  ~OnExit() { out = out / 2 + value; }
};

template <class T> struct SelfPointing {
  T value, *self = &value;
};

template <class T> struct Shape {
  virtual T area(T x) const { return x / 2; }
};
template <class T> struct Square : Shape<T> {
  T area(T x) const override { return x / 4 + 1; }
};

// Functions whose arguments may be one object.

template <class T> T bump(T &x) { return x += 1; }
template <class T> void update(T &to, const T &a, const T &b) {
  to = a / 2;
  to += b / 4;
}
template <class T> T &chosen(bool first, T &a, T &b) { return first ? a : b; }
template <class T> T scaled(T x, const T &by = T(2)) { return x / by; }
template <class... T> auto total(T &&...terms) { return (terms + ...); }
template <class F, class... T> decltype(auto) apply_to(F &&f, T &&...to) {
  return std::forward<F>(f)(std::forward<T>(to)...);
}
