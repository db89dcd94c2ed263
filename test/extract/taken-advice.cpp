// Each clause that a message suggests compiles as it is printed, leaves the
// region mapped with nothing more to suggest, and keeps the results.
// RUN: %accel-c++ -std=c++20 -O1 --accel-targets=emu -Rpass-missed=accel \
// RUN:   -fno-caret-diagnostics -c %s -o %t.o 2> %t.advice
// RUN: FileCheck %s < %t.advice
// RUN: %python %S/Inputs/take_advice.py %s < %t.advice > %t.cpp
// RUN: bash %root/test/Inputs/compare.sh %t %t.cpp -std=c++20 -O1 -I%S
// RUN: not grep 'keeps its order' %t.messages

#include "Inputs/cases.h"
#include <array>
#include <memory>
#include <span>
#include <vector>

// CHECK-DAG: add reduction(&&: all) reduction(max: top)
static double operators(int n, const double *x) {
  double top = 0;
  bool all = true;
#pragma accel
  for (int i = 0; i < n; i++) {
    top = fmax(top, x[i]);
    all = all && x[i] < 20;
  }
  return top + all;
}

// CHECK-DAG: add reduction(+: byName) reduction(+: byPointer[0:1])
static int indirect(int n, const double *x, double &byName, double *byPointer) {
#pragma accel
  for (int i = 0; i < n; i++) {
    byName += x[i];
    *byPointer -= x[i];
  }
  return 0;
}

// CHECK-DAG: put '#pragma accel loop reduction(+: dot)' before it
static int declaredInside(int n, const double *x, double *y) {
#pragma accel
  for (int i = 0; i < n; i++) {
    double dot = 0;
    for (int j = 0; j < n; j++)
      dot += x[i * n + j];
    y[i] = dot;
  }
  return 0;
}

struct Totals {
  double mass, energy;
  double *spectrum;

  // CHECK-DAG: add reduction(+: mass)
  double own(int n, const double *x) {
#pragma accel
    for (int i = 0; i < n; i++)
      mass += x[i];
    return mass;
  }
};

// CHECK-DAG: add reduction(+: far->energy) reduction(+: near.mass)
static double members(int n, const double *x, Totals *far) {
  Totals near = {};
#pragma accel
  for (int i = 0; i < n; i++) {
    near.mass += x[i];
    far->energy += 2 * x[i];
  }
  return near.mass + far->energy;
}

// CHECK-DAG: add reduction(+: to->spectrum[0:length])
static int memberArray(int n, int length, const unsigned char *k, Totals *to) {
#pragma accel
  for (int i = 0; i < n; i++)
    to->spectrum[k[i]] += 0.5;
  return 0;
}

// CHECK-DAG: add reduction(+: third[0:length])
static int oneElement(int n, int length, const double *x, double *third) {
#pragma accel
  for (int i = 0; i < n; i++)
    third[2] += x[i];
  return 0;
}

// CHECK-DAG: add reduction(+: grid[0:length])
static double rows(int n, const unsigned char *k) {
  constexpr int length = 4;
  double grid[length][8] = {};
#pragma accel
  for (int i = 0; i < n; i++)
    grid[k[i] & 3][k[i] >> 5] += 0.25;
  return grid[1][2];
}

// CHECK-DAG: add reduction(+: cells[0:length])
static double fields(int n, const unsigned char *k) {
  constexpr int length = 8;
  struct {
    double sum;
    int count;
  } cells[length] = {};
#pragma accel
  for (int i = 0; i < n; i++) {
    cells[k[i] & 7].sum += 0.25 * i;
    cells[k[i] & 7].count++;
  }
  return cells[1].sum + cells[2].count;
}

// CHECK-DAG: add reduction(+: grown.data()[0:length])
// CHECK-DAG: add reduction(+: fixed.data()[0:length])
// CHECK-DAG: add reduction(+: viewed.data()[0:length])
static double containers(int n, const unsigned char *k, double *memory) {
  constexpr int length = 256;
  std::vector<double> grown(length);
  std::array<double, length> fixed = {};
  std::span<double> viewed(memory, length);
#pragma accel
  for (int i = 0; i < n; i++)
    grown[k[i]] += 0.5;
#pragma accel
  for (int i = 0; i < n; i++)
    fixed[k[i]] += 0.5;
#pragma accel
  for (int i = 0; i < n; i++)
    viewed[k[i]] += 0.5;
  return grown[4] + fixed[9];
}

// CHECK-DAG: add reduction(+: (*far).data()[0:length])
// CHECK-DAG: add reduction(+: far->data()[0:1])
// CHECK-DAG: add reduction(+: owned.get()[0:length])
static double owners(int n, const unsigned char *k) {
  constexpr int length = 256;
  std::vector<double> grown(length), *far = &grown;
  const auto owned = std::make_unique<double[]>(length);
#pragma accel
  for (int i = 0; i < n; i++)
    (*far)[k[i]] += 0.5;
#pragma accel
  for (int i = 0; i < n; i++)
    far->front() += k[i];
#pragma accel
  for (int i = 0; i < n; i++)
    owned[k[i]] += 0.5;
  return grown[0] + grown[4] + owned[9];
}

// CHECK-DAG: add 'map(to: x[0:length])'
static int gather(int n, int length, const int *at, const double *x,
                  double *y) {
#pragma accel
  for (int i = 0; i < n; i++)
    y[i] = x[at[i]];
  return 0;
}

// CHECK-DAG: add 'map(tofrom: y[0:length])'
static int scatter(int n, int length, const int *at, int *y) {
#pragma accel independent
  for (int i = 0; i < n; i++)
    y[at[i]] = i;
  return 0;
}

// CHECK-DAG: add 'map(to: table.data()[0:length])'
static int gatherFromVector(int n, const int *at, double *y) {
  const std::vector<double> table(X, X + 101);
  const size_t length = table.size();
#pragma accel
  for (int i = 0; i < n; i++)
    y[i] = table[at[i]];
  return 0;
}

int main() {
  Totals totals = {1, 2, Y};
  CASE(operators(300, X));
  CASE(indirect(300, X, Y[0], Y + 1));
  CASE(declaredInside(40, X, Y));
  CASE(totals.own(300, X));
  CASE(members(300, X, &totals));
  CASE(memberArray(300, 256, Bytes, &totals));
  CASE(oneElement(300, 3, X, Y));
  CASE(rows(300, Bytes));
  CASE(fields(300, Bytes));
  CASE(containers(300, Bytes, Y));
  CASE(owners(300, Bytes));
  CASE(gather(300, 101, A, X, Y));
  CASE(scatter(101, 101, A, B));
  CASE(gatherFromVector(300, A, Y));
}
