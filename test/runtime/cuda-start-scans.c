// Under `auto`, only some runs of an `independent` loop are scanned for their
// footprint. They stand for the others, so CUDA still starts.
//
// REQUIRES: ptxas
// RUN: %driver
// RUN: %accel-cc -O1 --accel-strict %s -o %t
// RUN: env LD_LIBRARY_PATH=%t.driver ACCEL_NUM_THREADS=1 ACCEL_LOG=1 %t 2>&1 | FileCheck %s
//
// CHECK: ran on cpu: a GPU would be faster, but CUDA has not started
// CHECK: ran on cpu: enough parallel work
// CHECK: loaded

#include <dlfcn.h>
#include <stdio.h>

enum { N = 1 << 13 };

static void hash(int n, unsigned **rows) {
#pragma accel independent
  for (int i = 0; i < n; i++) {
    unsigned h = i;
    for (int k = 0; k < 500; k++)
      h = (h ^ h >> 7) * 2654435761u + 1;
    *rows[i] = h;
  }
}

int main(void) {
  static unsigned out[N], *rows[N];
  for (int i = 0; i < N; i++)
    rows[i] = &out[i];
  for (int run = 0; run < 20000; run++) {
    hash(N, rows);
    if (dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) {
      fputs("loaded\n", stderr);
      return 0;
    }
  }
  return 1;
}
