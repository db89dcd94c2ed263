// A loop does not wait for tasks that wait for it.
//
// RUN: %accel-cc -O2 -fopenmp --accel-openmp --accel-targets=cpu %s -o %t
// RUN: env OMP_NUM_THREADS=2 ACCEL_DEVICE=cpu timeout -s KILL 60 %t | FileCheck %s
//
// CHECK: 19999 19999 19999

#include <omp.h>
#include <stdio.h>

enum { N = 20000 };
static int A[N], B[N], C[N], Done;

static void inner(void) {
#pragma omp parallel
  {
#pragma omp barrier
#pragma omp for
    for (int I = 0; I < N; I++)
      B[I] = I;
  }
}

int main(void) {
#pragma omp parallel
  {
    // The team may run it while it meets for the loop.
#pragma omp single nowait
#pragma omp task
    inner();
#pragma omp for
    for (int I = 0; I < N; I++)
      A[I] = I;

#pragma omp single
    {
      omp_event_handle_t Event;
#pragma omp task detach(Event)
      Done = 1;
#pragma omp target parallel for nowait depend(out : C)
      for (int I = 0; I < N; I++)
        C[I] = I;
      omp_fulfill_event(Event);
#pragma omp taskwait
    }
  }
  printf("%d %d %d\n", A[N - 1], B[N - 1], C[N - 1] * Done);
}
