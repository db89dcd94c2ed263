// What belongs to a thread stays OpenMP's, with a remark and the same results.
//
// RUN: env OMP_NUM_THREADS=3 %compare -O2 -fopenmp --accel-openmp
// RUN: env OMP_NUM_THREADS=1 ACCEL_DEVICE=cpu %t | diff - <(OMP_NUM_THREADS=1 %t.plain)
// RUN: FileCheck %s < %t.messages
// RUN: not grep warning: %t.messages
// RUN: env OMP_NUM_THREADS=3 ACCEL_DEVICE=cpu ACCEL_LOG=1 %t 2>&1 | not grep 'ran on cpu'

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 9000 };
static int A[N], Own;
#pragma omp threadprivate(Own)

static void show(void) {
  long Sum = 0;
  for (int I = 0; I < N; I++)
    Sum += (long)A[I] * (I % 11);
  printf("%ld\n", Sum);
}

static int own(void) { return Own; }

static void threads(void) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}stays OpenMP's: it uses OpenMP's threads
#pragma omp parallel for schedule(static)
  for (int I = 0; I < N; I++)
    A[I] = omp_get_thread_num();
  show();

#pragma omp parallel
  Own = 10 * omp_get_thread_num();
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}a variable that each thread has for itself
#pragma omp parallel for schedule(static)
  for (int I = 0; I < N; I++)
    A[I] = own();
  show();

  int Count = 0;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}keeps its own 'Count' from one iteration
#pragma omp parallel for schedule(static) firstprivate(Count)
  for (int I = 0; I < N; I++)
    A[I] = Count++;
  show();
}

static void team(void) {
  long Total = 0;
#pragma omp parallel
  {
    long Part = 0;
    // CHECK-DAG: :[[#@LINE+1]]:{{.*}}each thread has its own 'Part'
#pragma omp for
    for (int I = 0; I < N; I++)
      Part += A[I];
#pragma omp critical
    Total += Part;

    // These two have kernels, but the threads bring different values.
    int Self = omp_get_thread_num(), *Scratch = malloc(sizeof *Scratch);
#pragma omp for schedule(static)
    for (int I = 0; I < N; I++)
      A[I] = Self;
#pragma omp for schedule(static)
    for (int I = 0; I < N; I++) {
      *Scratch = I;
      A[I] += *Scratch;
    }
    free(Scratch);

    // CHECK-DAG: :[[#@LINE+1]]:{{.*}}its threads do not wait for each other
#pragma omp for nowait
    for (int I = 0; I < N; I++)
      A[I]++;
#pragma omp barrier
  }
  printf("%ld\n", Total);
  show();
}

static void synchronised(int *Shared) {
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}it holds '#pragma omp critical'
#pragma omp parallel for
  for (int I = 0; I < N; I++) {
#pragma omp critical
    *Shared += I;
  }
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}other threads may update 'Shared'
#pragma omp parallel for
  for (int I = 0; I < N; I++) {
#pragma omp atomic
    *Shared -= 2;
  }
  int Last = 5;
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}does more with 'Last' than accumulate
#pragma omp parallel for reduction(+ : Last) schedule(static)
  for (int I = 0; I < N; I++)
    Last = 1;
  printf("%d %d\n", *Shared, Last);
}

/// Outside a team, and with a false `if`, the order is the serial one.
static void shift(int *To, const int *From) {
#pragma omp for
  for (int I = 0; I < N - 1; I++)
    To[I] = From[I] + 1;
}

static void guarded(int *To, const int *From, int IsSafe) {
#pragma omp parallel for if (IsSafe)
  for (int I = 0; I < N - 1; I++)
    To[I] = From[I] + 2;
}

/// The iterations of a chunk, or of a single thread, run in order.
static void ordered(void) {
  int Running;
#pragma omp parallel for schedule(dynamic, 100) private(Running)
  for (int I = 0; I < N; I++) {
    if (I % 100 == 0)
      Running = 0;
    A[I] = Running += I;
  }
  show();
#pragma omp target parallel for num_threads(1)
  for (int I = 1; I < N; I++)
    A[I] = A[I - 1] % 7 + I;
  show();
  // CHECK-DAG: :[[#@LINE+1]]:{{.*}}its counter may wrap around
#pragma omp parallel for
  for (unsigned I = N - 1; I > 0; I -= 2)
    A[I] = 1;
  show();
}

int main(void) {
  ordered();
  threads();
  team();
  int Shared = 0;
  synchronised(&Shared);
  shift(A + 1, A);
  show();
  guarded(A + 1, A, 0);
  show();
  if (omp_get_max_threads() > 1 && omp_get_num_procs() > 1) {
    omp_set_num_threads(1);
    guarded(A + 1, A, 1);
    show();
  }
}
