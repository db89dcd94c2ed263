// A copy constructor runs exactly where Clang runs it.
// RUN: %compare -O1
// RUN: %compare -O1 -std=c++14
// RUN: %compare -O1 -std=c++14 -fno-elide-constructors

#include <cstdio>

struct Counted {
  int value, copies = 0;
  explicit Counted(int value) : value(value) {}
  Counted(const Counted &other)
      : value(other.value), copies(other.copies + 1) {}
};

static Counted named(int value) {
  Counted result(value);
  return result;
}

static Counted unnamed(int value) { return Counted(value); }

static Counted passed(Counted given) { return given; }

static Counted either(int value) {
  Counted odd(1), even(2);
  if (value % 2)
    return odd;
  return even;
}

int main() {
  static int copies[8][4];
#pragma accel
  for (int i = 0; i < 8; i++) {
    Counted a = named(i), b = unnamed(i), c = passed(a), d = either(i);
    copies[i][0] = a.copies;
    copies[i][1] = b.copies;
    copies[i][2] = c.copies;
    copies[i][3] = d.copies + 10 * d.value;
  }
  for (auto &row : copies)
    std::printf("%d %d %d %d\n", row[0], row[1], row[2], row[3]);
}
