// What one thread alone reuses stays in registers, and only written parts go back.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan
// RUN: %compare -O1 --accel-no-private
// RUN: FileCheck --check-prefix=OFF --implicit-check-not='y: private' %s < %t.plan

#include "Inputs/data.h"

enum { N = 100, M = 50 };

// CHECK-LABEL: target
// CHECK: place y: private, 1 float for each thread, loaded and stored once
// CHECK: copy 4 bytes _private_y[0] <- y[
// CHECK: for
// CHECK: call {{.*}}_private_y[0]
// CHECK: copy 4 bytes y[{{.*}} <- _private_y[0]
// OFF: place y: global
static void accumulate(float a[M][N], float y[N]) {
#pragma accel
  for (int j = 0; j < N; j++)
    for (int i = 0; i < M; i++)
      y[j] += a[i][j];
}

// The loop over d is unrolled, and the element between the two is left alone.
// CHECK-LABEL: target
// CHECK: place y: private, 3 floats for each thread
// CHECK: copy 4 bytes y[{{.*}} <- _private_y[0]
// CHECK-NOT: <- _private_y[4]
// CHECK: copy 4 bytes y[{{.*}} <- _private_y[8]
static void strided(float a[M][N], float y[N][3]) {
#pragma accel
  for (int j = 0; j < N; j++)
    for (int i = 0; i < 8; i++) {
      float old = y[j][0] + y[j][2];
      for (int d = 0; d < 2; d++)
        y[j][2 * d] = y[j][2 * d] * 0.5f + a[i][j] - old;
    }
}

int main(void) {
  void *a = FILLED(float, N *M), *y = FILLED(float, N * 3);
  accumulate(a, y);
  strided(a, y);
  SHOW(float, y, N * 3);
}
