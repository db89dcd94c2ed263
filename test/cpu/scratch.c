// Scratch arrays get a copy for each worker, and keep their last values.
//
// RUN: %compare -O2 -march=native && FileCheck %s < %t.messages

#include "Inputs/sizes.h"

// CHECK: i across workers
// CHECK: b: shared, each worker has its own copy
KERNEL(usersArray) {
#pragma accel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      b[0][j] = 0;
      for (int k = 0; k < n; k++)
        b[0][j] += a[i][k] * c[k][j];
    }
    for (int j = 0; j < n; j++)
      a[i][j] = b[0][j];
  }
}

// CHECK: i across workers
KERNEL(variableLength) {
#pragma accel
  for (int i = 0; i < n; i++) {
    double prefix[n + 1];
    prefix[0] = 0;
    for (int j = 0; j < n; j++)
      prefix[j + 1] = prefix[j] + a[i][j] / 3;
    for (int j = 0; j < n; j++)
      c[i][j] = prefix[n - j];
  }
}

// The user's names cannot meet those that the mapper makes.
// CHECK: i across workers
KERNEL(likeGenerated) {
#pragma accel
  for (int i = 0; i < n; i++) {
    double end0[n + 1];
    for (int j = 0; j < n; j++)
      end0[j] = a[i][j];
    for (int j = 0; j < n; j++)
      c[i][j] = end0[n - 1 - j];
  }
}

// An iteration has one element of such an array, and not a row of it.
// CHECK: b: private, each iteration has its own copy
KERNEL(oneElement) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      b[0][j] = a[i][j] / 3;
      c[i][j] = b[0][j] * b[0][j];
    }
}

// A result that is computed again and again gets no copies.
// CHECK: the loop over 'again' keeps its order
KERNEL(repeated) {
#pragma accel
  for (int again = 0; again < n % 4; again++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        c[i][j] = 0;
        for (int k = 0; k < n; k++)
          c[i][j] += a[k][i] * b[k][j];
      }
}

RUN(usersArray, variableLength, likeGenerated, oneElement, repeated)
