// A struct is reduced field by field, and a complex number part by part.
// RUN: %compare -O1
// RUN: not grep 'keeps its order' %t.messages

#include "Inputs/cases.h"

struct Vec {
  double x, y, z;
};

struct Bin {
  double sum;
  int count;
  float weights[3];
};

static int pairs(int n, const int *a, const int *b, Vec *force) {
#pragma accel reduction(+ : force[0 : 101])
  for (int i = 0; i < n; i++) {
    Vec d = (Vec){0.5 * i, 1, -0.25};
    force[a[i]].x += d.x, force[a[i]].y += d.y, force[a[i]].z += d.z;
    force[b[i]].x -= d.x, force[b[i]].y -= d.y, force[b[i]].z -= d.z;
  }
  return 0;
}

static double whole(int n, const double *x) {
  Vec total = {1, 2, 3};
#pragma accel reduction(+ : total)
  for (int i = 0; i < n; i++) {
    total.x += x[i];
    total.z -= 2 * x[i];
  }
  return total.x + 3 * total.y + 7 * total.z;
}

static double mixedFields(int n, int first, const int *k) {
  static Bin bins[40];
  Bin *some = bins + 2;
#pragma accel reduction(+ : some[first : 32])
  for (int i = 0; i < n; i++) {
    Bin &bin = some[first + (k[i] & 31)];
    bin.sum += 0.25 * i;
    bin.count++;
    bin.weights[i % 3] += 1;
  }
  return DIGEST(bins) % 1000003;
}

static double oneFieldIsRead(int n, int length, const int *k) {
  static Bin bins[101];
  for (int i = 0; i < length; i++)
    bins[i].count = i;
  Bin *all = bins;
#pragma accel reduction(+ : all[0 : length])
  for (int i = 0; i < n; i++)
    all[k[i]].sum += all[k[i]].count;
  return DIGEST(bins) % 1000003;
}

static double realAddend(int n, const double *x) {
  double _Complex wave = {1, -0.0};
#pragma accel reduction(+ : wave)
  for (int i = 0; i < n; i++)
    wave += x[i];
  return copysign(__real__ wave, __imag__ wave);
}

int main() {
  CASE(pairs(3000, A, C, reinterpret_cast<Vec *>(Y)));
  CASE(whole(3000, X));
  CASE(mixedFields(3000, 3, A));
  CASE(oneFieldIsRead(3000, 101, A));
  CASE(realAddend(3000, X));
}
