// The place, tile and threads clauses are obeyed, or ignored with a reason.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan
// RUN: FileCheck --check-prefix=WARNING --implicit-check-not=warning: %s < %t.messages

#include "Inputs/data.h"

enum { N = 200, LARGE = 100000 };
static int large[LARGE], table[64];

// CHECK-LABEL: target
// CHECK: summary i in tiles of 96, on 48 threads that each run 2 iterations
// CHECK-DAG: place table: shared, 64 integers, as the place clause asks
// CHECK-DAG: place a: shared, 96 integers, as the place clause asks
// CHECK-DAG: place b: constant, 200 integers, as the place clause asks
// CHECK-DAG: place c: private, 2 integers for each thread
// CHECK-DAG: place d: global, as the place clause asks
static void obeyed(int *a, int *b, int *c, int *d) {
#pragma accel tile(96) threads(48) place(shared : table, a)                    \
    place(constant : b) place(private : c) place(global : d)
  for (int i = 0; i < N; i++)
    a[i] += table[b[i] & 63] + c[i] + d[i] + d[i + 1] + d[i + 2];
}

static void ignored(int *a, int *b) {
  // WARNING: warning: {{.*}}'a' is not placed in constant memory: the kernel writes it
#pragma accel place(constant : a)
  for (int i = 0; i < N; i++)
    a[i] += i;
  // WARNING: warning: {{.*}}'large' is not placed in shared memory: its 400000 bytes do not fit
#pragma accel place(shared : large)
  for (int i = 0; i < N; i++)
    a[i] += large[a[i] * 97u % LARGE];
  // WARNING: warning: {{.*}}'b' is not placed in private memory: a thread's part of it has no small
#pragma accel place(private : b)
  for (int i = 0; i < N; i++)
    for (int k = 0; k < N; k++)
      a[i] = (a[i] * 3 + b[k]) % 1009;
  // WARNING: warning: {{.*}}the threads clause is ignored: a block has at most 1024 threads
#pragma accel threads(2048)
  for (int i = 0; i < N; i++)
    a[i] += b[i];
  // WARNING: warning: {{.*}}the tile size 50 becomes 64
#pragma accel tile(50) threads(32)
  for (int i = 0; i < N; i++)
    a[i] += b[i];
}

int main(void) {
  for (int i = 0; i < LARGE; i++)
    table[i % 64] = large[i] = i % 11;
  void *a = FILLED(int, N), *b = FILLED(int, N);
  obeyed(a, b, FILLED(int, N), FILLED(int, N + 2));
  ignored(a, b);
  SHOW(int, a, N);
}
