// A process ends with its last thread, whatever threads the runtime has.
//
// ASan cannot join the main thread.
// UNSUPPORTED: asan
// RUN: %cc %s %S/Inputs/step.c -o %t
// DEFINE: %{run} = env ACCEL_NUM_THREADS=2 timeout -s KILL 120
// RUN: %{run} env ACCEL_DEVICE=cpu %t | FileCheck %s
// RUN: %{run} env ACCEL_DEVICE=emu %t | FileCheck %s
// RUN: %if ptxas %{ %driver %}
// RUN: %if ptxas %{ %{run} env LD_LIBRARY_PATH=%t.driver DRIVER_THREAD=1 %t | FileCheck %s %}
// CHECK: 40 at exit

#include <accel.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 300000 };
static unsigned a[N], b[N] = {1};
static pthread_t first;

void step(int n, unsigned *out, const unsigned *in);

// It has not yet run a region when the main thread ends.
static void *work(void *unused) {
  pthread_join(first, NULL);
  step(N, a, b);
  step(N, a, b);
  return unused;
}

static void atExit(void) {
  step(N, a, b);
  printf("%u at exit\n", a[0]);
}

int main(void) {
  if (getenv("DRIVER_THREAD"))
    accel_device_count();
  atexit(atExit);
  step(N, a, b);
  first = pthread_self();
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  pthread_exit(NULL);
}
