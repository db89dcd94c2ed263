// Each operand is evaluated as often as Clang does it, and in the same order.
// A null pointer to a derived class fails a test on entry.
// RUN: env ACCEL_STRICT=0 %compare -O1 -std=c++20 -Wno-unevaluated-expression

#include "Inputs/cases.h"

struct Pair {
  int first, second;
  static int Scale;
  static int twice(int number) { return 2 * number; }
  void operator+=(int amount) { first += amount; }
};
int Pair::Scale = 3;

static int assignments(int n, Pair *pairs) {
  int k = 0;
#pragma accel
  for (int i = 0; i < n; i++)
    pairs[k] += k++;
  return k;
}

static Pair take(int &next) { return {next++, 7}; }

static int copies(int n, Pair *pairs) {
#pragma accel
  for (int i = 0; i < n; i++) {
    int next = 2 * i;
    pairs[next & 255] = take(next);
  }
  return pairs[3].first;
}

static int statics(int n, Pair *pairs, int *a) {
  int j = 0, k = 0, l = 0;
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = pairs[j++].Scale + pairs[k++].twice(i) + noexcept(l++);
  return j + 2 * k + 4 * l;
}

struct Weight {
  int weight;
};
struct Weighted : Pair, Weight {};
static int weightOf(const Weight *given) { return given ? given->weight : 1; }

static int bases(int n, const Weighted *given, int *a) {
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = i * weightOf(given);
  return a[3];
}

struct Empty {};
struct Flags {
  int low : 3;
  [[no_unique_address]] Empty tag;
};

static int fields(int n, Flags *flags) {
#pragma accel
  for (int i = 0; i < n; i++)
    flags[i].low = i % 4;
  return flags[3].low;
}

static int indexFirst(int n, const int *b, int *a) {
#pragma accel
  for (int i = 0; i < n; i++) {
    int k = i;
    a[i] = k++ [b + k];
    k = b[i] & 7;
    a[i] += k++ [C + k];
  }
  return a[3];
}

static int merged(int n, const Pair *left, const Pair *right, Pair *out) {
  int k = 0;
#pragma accel
  for (int i = 0; i < n; i++)
    out[k++] = left[k].first < right[i].first ? left[k] : right[i];
  return k;
}

static int besideTemplate(int n, int *a) {
  auto shift = [](auto x) { return __builtin_ctz(alignof(decltype(x))); };
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = i;
  return shift(n);
}

int main() {
  CASE(assignments(70, (Pair *)A));
  CASE(copies(70, (Pair *)A));
  CASE(statics(70, (Pair *)B, A));
  CASE(bases(70, (Weighted *)B, A));
  CASE(bases(70, nullptr, A));
  CASE(fields(70, (Flags *)A));
  CASE(indexFirst(70, B, A));
  CASE(merged(70, (Pair *)B, (Pair *)C, (Pair *)A));
  CASE(besideTemplate(70, A));
}
