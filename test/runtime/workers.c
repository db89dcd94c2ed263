// How many workers there are, and where they run.
//
// RUN: %cc -fopenmp %s %S/Inputs/step.c -o %t
// DEFINE: %{run} = env ACCEL_DEVICE=cpu
// RUN: %{run} %t > %t.expected
//
// OpenMP binds the main thread to one core, but not the workers.
// RUN: %{run} OMP_PROC_BIND=true %t | diff %t.expected -
// RUN: %{run} OMP_PLACES=cores %t | diff %t.expected -
//
// Threads beyond the cores would only slow the others down.
// RUN: %{run} ACCEL_NUM_THREADS=4096 %t | awk -v cores=$(nproc) '{ exit $1 != cores }'
//
// Workers start away from the caller's core, but may then use it.
// RUN: awk -v cores=$(nproc) '{ exit $1 > 1 && $4 != cores }' %t.expected
//
// Their stacks leave the program its address space.
// RUN: %if !asan %{ (ulimit -s 1000000 -v 400000 && %{run} %t | diff %t.expected -) %}

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <dirent.h>
#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { N = 300000 };
static unsigned a[N], b[N];
static void *volatile large;

void step(int n, unsigned *out, const unsigned *in);

int main(void) {
#pragma omp parallel num_threads(1)
  b[0] = omp_get_thread_num();
  step(N, a, b);

  int threads = 0;
  cpu_set_t all = {}, own;
  DIR *tasks = opendir("/proc/self/task");
  for (struct dirent *task; (task = readdir(tasks));)
    if (task->d_name[0] != '.') {
      pid_t id = strtol(task->d_name, NULL, 10);
      sched_getaffinity(id, sizeof own, &own);
      if (id != getpid())
        CPU_OR(&all, &all, &own);
      threads++;
    }
  closedir(tasks);
  large = malloc(200 << 20);
  printf("%d threads on %d cores, %s\n", threads,
         threads > 1 ? CPU_COUNT(&all) : 1, large ? "room" : "no room");
}
