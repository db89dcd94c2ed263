// A local integer that never changes is known by its value.
// RUN: %compare -O1
// RUN: FileCheck %s --implicit-check-not='keeps its order' < %t.messages

#include "Inputs/cases.h"

enum { N = 1000 };

static int half(void) {
  int k = N / 2;
#pragma accel
  for (int i = 0; i < N / 2; i++)
    X[i + k] = X[i] + 1;
  return 0;
}

static int chained(void) {
  int first = 1, second = 2, shift;
  shift = 2 * first - second;
#pragma accel
  for (int i = 0; i < N; i++)
    X[i] = X[i + shift] + 1;
  return 0;
}

static int wrapped(void) {
  unsigned char small = 200;
  unsigned char sum = small + small;
  unsigned below = small - 201u;
#pragma accel
  for (int i = 0; i < N; i++)
    A[i] = B[i + sum] + below / 1000;
  return 0;
}

static int changed(int again) {
  int k = N / 2;
  if (again)
    k = 1;
#pragma accel
  // CHECK-DAG: constants.c:[[@LINE+1]]:{{.*}} keeps its order
  for (int i = 0; i < N / 2; i++)
    X[i + k] = X[i] + 1;
  return 0;
}

static int changedAfterwards(void) {
  int k = 0;
  for (int pass = 0; pass < 3; pass++) {
#pragma accel
    for (int i = 0; i < N; i++)
      X[i] += Y[i + k];
    k = 5;
  }
  return 0;
}

static void set(int *to) { *to = 3; }

static int changedThroughPointer(void) {
  int k = 0;
  set(&k);
#pragma accel
  for (int i = 0; i < N; i++)
    X[i] += Y[i + k];
  return 0;
}

static int factorChanges(int width) {
  int pitch = 2 * width;
  width = 7;
#pragma accel
  for (int i = 0; i < width; i++)
    X[i] += Y[i + pitch];
  return 0;
}

static int factorIsDeclaredAnew(int n) {
  int pitch;
  for (int pass = 0; pass < 2; pass++) {
    int width = n + pass;
    if (pass == 0)
      pitch = 2 * width;
#pragma accel
    for (int i = 0; i < width; i++)
      X[i] += Y[i + pitch];
  }
  return 0;
}

int main(void) {
  CASE(half());
  CASE(chained());
  CASE(wrapped());
  CASE(changed(0));
  CASE(changed(1));
  CASE(changedAfterwards());
  CASE(changedThroughPointer());
  CASE(factorChanges(40));
  CASE(factorIsDeclaredAnew(40));
}
