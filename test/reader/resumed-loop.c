// Kernels may leave a loop half done, yet LLVM knows where the original code
// starts, and vectorises it as it would without the pragma.
// REQUIRES: x86
// RUN: %accel-cc -O2 --accel-targets=cpu --accel-strict -Rpass=loop-vectorize -c %s -o %t.o 2>&1 | FileCheck %s

void mirror(int n, double *a, double *b) {
#pragma accel
  for (int t = 1; t < n; t++)
    // CHECK: resumed-loop.c:[[@LINE+1]]:{{.*}} vectorized loop
    for (int i = 0; i < 16; i++)
      a[t * 16 + i] = 0.5 * a[t * 16 - 1 - i] + b[i];
}

// The same where the first rung is the one that may leave it half done.
int last_negative(const float *a) {
  int at = -1;
#pragma accel
  // CHECK: resumed-loop.c:[[@LINE+1]]:{{.*}} vectorized loop
  for (int i = 0; i < 32000; i++)
    if (a[i] < 0)
      at = i;
  return at;
}

// Nor do the inner loops, which could have been regions, leave calls behind.
// RUN: %accel-cc -O0 --accel-targets=cpu -DINNER -S -emit-llvm %s -o - | FileCheck %s --check-prefix=INNER
// INNER-LABEL: define {{.*}} @rows(
// INNER-COUNT-1: call void @accel_region_leave
// INNER-NOT: call void @accel_region_leave
// INNER: ret void
#ifdef INNER
void rows(int n, int m, const char *active, double *y) {
#pragma accel
  for (int i = 0; i < n; i++)
    if (active[i])
      for (int j = 0; j < m; j++)
        y[i * m + j] += 1;
}
#endif
