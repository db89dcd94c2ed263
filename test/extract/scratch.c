// Variables whose values do not flow between iterations are private, wherever
// they are declared.
// RUN: %compare -O1
// RUN: FileCheck %s --implicit-check-not='keeps its order' < %t.messages
//
// A region does not keep a small variable in memory in the original code.
// RUN: %accel-cc -O2 --accel-targets=emu -S -emit-llvm -fno-discard-value-names %s -o - \
// RUN:   | not grep -E '%%(low|high|span)[.a-z0-9]* = alloca'

#include "Inputs/cases.h"

static double three(int n, const double *x, double *y) {
  double low[4], high[4], span[4];
#pragma accel
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 4; k++) {
      low[k] = x[i + k] - 1;
      high[k] = x[i + k] * 2;
      span[k] = high[k] - low[k];
    }
    y[i] = low[0] * high[3] + span[1] * span[2];
  }
  return 0;
}

static double keptAfterwards(int n, const double *x, double *y) {
  double first[3] = {1, 2, 3}, second[2] = {4, 5};
#pragma accel
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 2; k++) {
      first[k] = x[i + k];
      second[k] = x[i + 2 * k] + 1;
    }
    y[i] = first[0] * second[1] - first[1] * second[0];
  }
  return first[0] + 10 * first[1] + 100 * first[2] + 1000 * second[1];
}

static double oneCarries(int n, const double *x, double *y) {
  double fresh[2], carried[2] = {0, 0};
#pragma accel
  // CHECK-DAG: scratch.c:[[@LINE+1]]:{{.*}} keeps its order
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 2; k++)
      fresh[k] = x[i + k] + carried[k];
    y[i] = fresh[0] - fresh[1];
    for (int k = 0; k < 2; k++)
      carried[k] = fresh[1 - k] / 2;
  }
  return carried[0];
}

static double underBranch(int n, const double *x, double *y) {
  double over;
#pragma accel
  for (int i = 0; i < n; i++)
    if (x[i] > 5) {
      over = x[i] - 5;
      y[i] += over * over;
    }
  return 0;
}

static double lastUnderBranch(int n, const double *x, double *y) {
  double over = -1;
#pragma accel
  // CHECK-DAG: scratch.c:[[@LINE-1]]:{{.*}} its model has no parallel loop
  for (int i = 0; i < n; i++)
    if (x[i] > 11) {
      over = x[i] - 5;
      y[i] += over * over;
    }
  return over;
}

int main(void) {
  CASE(three(300, X, Y));
  CASE(keptAfterwards(300, X, Y));
  CASE(keptAfterwards(0, X, Y));
  CASE(oneCarries(300, X, Y));
  CASE(underBranch(300, X, Y));
  CASE(lastUnderBranch(300, X, Y));
}
