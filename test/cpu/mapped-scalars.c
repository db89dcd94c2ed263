// A factorisation's running scalar lives in the element that it ends up in,
// unless that element's own value is still needed.
//
// RUN: %compare -O2 -march=native
// RUN: accel-map --print-after=map-scalars %t.temps/*kept*.region | FileCheck %s
// RUN: accel-map --print-after=map-scalars %t.temps/*crout*.region \
// RUN:   | not grep 'reference [^ ]*_w '
// CHECK: reference {{.*}}_w reads

#include "Inputs/sizes.h"

KERNEL(crout) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      double w = a[i][j];
      for (int k = 0; k < j; k++)
        w -= a[i][k] * a[k][j];
      a[i][j] = w / a[j][j];
    }
}

KERNEL(kept) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      double w = 1;
      for (int k = 0; k <= j; k++)
        w -= a[i][k] * a[k][j];
      a[i][j] = w / a[j][j];
    }
}

// The statement stores before it reads the scalar.
KERNEL(storedEarly) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      double w = a[i][j];
      for (int k = 0; k < j; k++)
        w -= a[i][k] * a[k][j];
      if (b[i][j] > 0)
        a[i][j] = 1, b[i][j] = a[i][j] + w, a[i][j] = w / a[j][j];
      else
        a[i][j] = w / a[j][j];
    }
}

KERNEL(usedAfterwards) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      double w = a[i][j];
      for (int k = 0; k < j; k++)
        w -= a[i][k] * a[k][j];
      a[i][j] = w / a[j][j];
      c[i][j] = w;
    }
}

RUN(crout, kept, storedEarly, usedAfterwards)
