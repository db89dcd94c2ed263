// Signals reach a program that waits for a kernel which never ends.
//
// REQUIRES: ptxas
// RUN: %driver
// RUN: %accel-cc -O1 %unseen %s %S/Inputs/step.c %t.driver/libcuda.so.1 -o %t
// RUN: env LD_LIBRARY_PATH=%t.driver ACCEPT_PTX=1 ACCEL_DEVICE=cuda %t

#include "Inputs/driver.h"

#include <accel.h>
#include <assert.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static unsigned a[1] = {7}, b[1];
static sigjmp_buf back;
static volatile bool isInDriver;

void step(int n, unsigned *out, const unsigned *in);

static bool raiseAndGoOn(void) {
  isInDriver = true;
  raise(SIGUSR1);
  isInDriver = false;
  return true;
}

static void jump(int number) {
  if (isInDriver)
    abort();
  isKernelRunning = NULL;
  siglongjmp(back, 1);
}

static void *stepAgain(void *unused) {
  step(1, a, b);
  return unused;
}

int main(void) {
  isKernelRunning = raiseAndGoOn;
  // One without a handler ends the program even in a directive.
  if (fork() == 0) {
#pragma accel data map(tofrom : a, b)
    step(1, a, b);
    abort();
  }
  int status;
  assert(wait(&status) > 0 && WTERMSIG(status) == SIGUSR1);

  signal(SIGUSR1, jump);
  if (!sigsetjmp(back, 1)) {
    step(1, a, b);
    abort();
  }
  // No lock is held.
  pthread_t thread;
  pthread_create(&thread, NULL, stepAgain, NULL);
  pthread_join(thread, NULL);
  assert(launches == 2 && a[0] == 7);
}
