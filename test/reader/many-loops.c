// An iteration of too many loops is refused before LLVM's analyses see it.
// RUN: %accel-cc -O0 --accel-targets=cpu -c %s -o %t.o 2>&1 | FileCheck %s

#define TWICE(Code) Code Code
#define SIXTEEN(Code) TWICE(TWICE(TWICE(TWICE(Code))))

void sweep(int n, double **rows) {
  // CHECK: many-loops.c:[[@LINE+1]]:{{.*}} more than 128 loops inside it
#pragma accel independent
  for (int i = 0; i < n; i++) {
    for (double *p = rows[i]; *p > 0; p++) {
      SIXTEEN(SIXTEEN(while (*p > 1) *p /= 2;))
    }
  }
}
