// A reference to const may name what the region changes by another name.
// RUN: env ACCEL_STRICT=0 %compare -O1

#include <cstdio>

static int a[100];

static void subtract(const int &amount) {
#pragma accel
  for (int i = 0; i < 100; i++)
    a[i] -= amount;
}

static void fill(const int &end, int *const &to) {
#pragma accel
  for (int i = 0; i < end; i++)
    to[i] = 3;
}

struct Pair {
  int first, second;
};

static void shift(const Pair &pair, int *to) {
  const auto &[low, high] = pair;
  const int &step = high;
  auto add = [&] {
#pragma accel
    for (int i = 0; i < 2; i++)
      to[1 - i] += step;
  };
  add();
}

int main() {
  for (int i = 0; i < 100; i++)
    a[i] = i + 50;
  subtract(a[10]);
  fill(a[20], a + 18);
  Pair pair = {1, 2};
  shift(pair, &pair.first);
  for (int each : a)
    std::printf("%d ", each);
  std::printf("%d %d\n", pair.first, pair.second);
}
