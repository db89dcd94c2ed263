// A reduction's result is combined with the operator's identity, even if no
// iteration updates it.
//
// RUN: %compare -O1 -fopenmp --accel-openmp
// RUN: FileCheck %s --check-prefixes=CHECK,OMP < %t.expected
// RUN: %accel-cc -fopenacc --accel-strict --accel-targets=cpu,emu %s -o %t.acc
// RUN: env ACCEL_DEVICE=cpu %t.acc | FileCheck %s --check-prefixes=CHECK,ACC
// RUN: env ACCEL_DEVICE=emu %t.acc | FileCheck %s --check-prefixes=CHECK,ACC

#include <math.h>
#include <stdio.h>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef _OPENACC
#define OUTER(...) PRAGMA(acc parallel loop __VA_ARGS__)
#define INNER(...) PRAGMA(acc loop __VA_ARGS__)
#else
#define OUTER(...) PRAGMA(omp parallel for __VA_ARGS__)
#define INNER(...) PRAGMA(omp simd __VA_ARGS__)
#endif

enum { N = 5000 };
static int x[N], rows[N];

static void outer(int n) {
  int all = 5, any[3] = {5, 6, 7};
  float most = -INFINITY;
  OUTER(reduction(&& : all) reduction(|| : any [1:2]) reduction(max : most))
  for (int i = 0; i < n; i++)
    if (x[i]) {
      all = all && x[i] > 1;
      any[1] = any[1] || x[i] > 1;
      most = x[i] > most ? x[i] : most;
    }
  printf("n=%d: %d %d %d %d %g\n", n, all, any[0], any[1], any[2], most);
}

static void inner(int n) {
  int all = 5;
  OUTER(reduction(&& : all))
  for (int i = 0; i < n; i++) {
    int any = 5;
    INNER(reduction(&& : all) reduction(|| : any))
    for (int j = 0; j < i % 4; j++)
      if (x[j]) {
        all = all && x[j] > 1;
        any = any || x[j] > 1;
      }
    rows[i] = any;
  }
  printf("inner: %d %d %d\n", all, rows[0], rows[1]);
}

int main(void) {
  // OMP: n=5000: 1 5 1 1 -3.40282e+38
  // ACC: n=5000: 1 5 1 1 -inf
  outer(N);
  // Clang's OpenMP combines nothing if there is no iteration.
  // OMP: n=0: 5 5 6 7 -inf
  // ACC: n=0: 1 5 1 1 -inf
  outer(0);
  // CHECK:    inner: 1
  // OMP-SAME: 5 1
  // ACC-SAME: 1 1
  inner(N);
}
