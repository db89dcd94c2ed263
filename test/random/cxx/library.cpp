// Gives random C++ programs their containers, and prints what they leave.

#include "library.h"

#include <memory>
#include <random>

extern "C" void fill(char *at, size_t bytes, const char *layout);

static std::vector<std::function<void()>> printers;

template <class T>
static constexpr const char *layout = std::is_same_v<T, double>  ? "d"
                                      : std::is_same_v<T, float> ? "f"
                                                                 : "I";

template <class T> static std::vector<T> filled(long count) {
  std::vector<T> made(count);
  fill(reinterpret_cast<char *>(made.data()), count * sizeof(T), layout<T>);
  return made;
}

template <class T>
static void print(const char *name, const std::vector<T> &all) {
  record(name, layout<T>, all.data(), all.size() * sizeof(T));
}

template <class T> std::vector<T> &numbers(const char *name, long count) {
  auto made = std::make_shared<std::vector<T>>(filled<T>(count));
  printers.emplace_back([=] { print(name, *made); });
  return *made;
}

template <class T>
std::vector<std::vector<T>> &rows(const char *name, long count) {
  auto made = std::make_shared<std::vector<std::vector<T>>>(count);
  std::ranges::generate(*made, [] { return filled<T>(width); });
  printers.emplace_back([=] {
    for (const std::vector<T> &row : *made)
      print(name, row);
  });
  return *made;
}

template std::vector<double> &numbers(const char *, long);
template std::vector<float> &numbers(const char *, long);
template std::vector<unsigned> &numbers(const char *, long);
template std::vector<std::vector<double>> &rows(const char *, long);
template std::vector<std::vector<float>> &rows(const char *, long);
template std::vector<std::vector<unsigned>> &rows(const char *, long);

std::vector<int> &positions(long count, bool repeats) {
  static std::vector<int> made;
  made.resize(count);
  std::iota(made.begin(), made.end(), 0);
  std::ranges::shuffle(made, std::minstd_rand(count));
  if (repeats && count)
    made.back() = made[count / 3];
  return made;
}

void showAll() {
  for (const auto &printer : std::exchange(printers, {}))
    printer();
}

void show(const char *name, double value) {
  record(name, "d", &value, sizeof value);
}
