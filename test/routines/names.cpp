// Overloads, members and namespaces, called where an exception would unwind.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang++ -O2 -DDEFINITIONS -c %s -o plain.o
// RUN: %clang++ -O2 %s plain.o -o plain && ./plain > expected
// RUN: %accel-c++ -O2 -DDEFINITIONS -c %s -o definitions.o
// RUN: %accel-c++ -O2 --accel-strict --accel-targets=cpu,emu %s definitions.o -o program
// RUN: %same cpu ./program | grep 'ran on cpu'
// RUN: %same emu ./program | grep 'ran on emu'

#include <cstdio>
#include <vector>

namespace shapes {
#pragma accel routine
[[nodiscard]] double area(double radius);
#pragma accel routine
float area(float width, float height);

struct Box {
#pragma accel routine
  explicit Box(float side);
#pragma accel routine
  Box operator+(const Box &other) const;
#pragma accel routine
  float volume() const;

  float sides[3];
};
} // namespace shapes

#pragma accel routine
extern "C" short wrapped(unsigned char x);

#pragma accel routine
inline int unused() { return 0; }

#ifdef DEFINITIONS

double shapes::area(double radius) { return 3.14 * radius * radius; }
float shapes::area(float width, float height) { return width * height; }
shapes::Box::Box(float side) : sides{side, side + 1, side / 3} {}
shapes::Box shapes::Box::operator+(const Box &other) const {
  return Box(sides[2] + other.sides[1]);
}
float shapes::Box::volume() const {
  return area(sides[0], sides[1]) * sides[2];
}
short wrapped(unsigned char x) { return -x; }

#else

int main() {
  std::vector<double> v(2000);
#pragma accel
  for (int i = 0; i < 2000; i++)
    v[i] = shapes::area(i) + shapes::area(i, 0.3f) + wrapped(i) +
           (shapes::Box(i) + shapes::Box(2)).volume();
  for (double each : v)
    std::printf("%a\n", each);
}

#endif
