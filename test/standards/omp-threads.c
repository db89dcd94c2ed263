// Kernels run on OpenMP's threads, so there are as many as it is asked for.
//
// RUN: %accel-cc -O2 -fopenmp --accel-openmp %s -o %t
// RUN: env ACCEL_DEVICE=cpu ACCEL_LOG=1 OMP_NUM_THREADS=1 %t 2>&1 | FileCheck -DN=1 %s
// RUN: env ACCEL_DEVICE=cpu ACCEL_LOG=1 OMP_NUM_THREADS=5 %t 2>&1 | FileCheck -DN=5 --check-prefixes=CHECK,TEAM %s
//
// CHECK: ran on cpu
// TEAM-COUNT-2: ran on cpu
// CHECK: [[N]] threads, 3

#include <dirent.h>
#include <stdio.h>

enum { N = 1 << 20 };
static int A[N];

static int countThreads(void) {
  int Count = 0;
  DIR *Tasks = opendir("/proc/self/task");
  if (!Tasks)
    return 0;
  for (struct dirent *Task; (Task = readdir(Tasks));)
    Count += Task->d_name[0] != '.';
  closedir(Tasks);
  return Count;
}

int main(void) {
#pragma omp parallel for
  for (int I = 0; I < N; I++)
    A[I] = 1;
#pragma omp parallel
  for (int Step = 0; Step < 2; Step++) {
#pragma omp for
    for (int I = 0; I < N; I++)
      A[I]++;
  }
  printf("%d threads, %d\n", countThreads(), A[N - 1]);
}
