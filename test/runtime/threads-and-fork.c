// Threads run regions at once, while one of them forks inside a data scope.
//
// RUN: %compare -O1 %S/Inputs/step.c
// RUN: %compare -O1 %S/Inputs/step.c %unseen

#include "Inputs/show.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 20000, Threads = 4 };
static unsigned in[N], out[Threads + 1][N];

void step(int n, unsigned *out, const unsigned *in);

static void *work(void *argument) {
  unsigned *own = argument;
  for (int round = 0; round < 20; round++) {
#pragma accel data map(tofrom : own[0 : N]) map(to : in)
    for (int t = 0; t < 3; t++)
      step(N, own, in);
    step(N, own, in);
  }
  return NULL;
}

// Its kernels need memory for each worker.
static void multiply(void) {
  enum { M = 128 };
  static float a[M][M], b[M][M], c[M][M];
#pragma accel
  for (int i = 0; i < M; i++)
    for (int j = 0; j < M; j++)
      for (int k = 0; k < M; k++)
        c[i][j] += a[i][k] * b[k][j];
}

static void forkInScope(unsigned *own, void (*leave)(int)) {
  pid_t child;
  fflush(stdout);
#pragma accel data map(tofrom : own[0 : N])
  {
    step(N, own, in);
    child = fork();
    step(child ? N : N / 2, own, in);
  }
  if (!child) {
    show("child", N, own);
    fflush(stdout);
    leave(0);
  }
  int status;
  waitpid(child, &status, 0);
  printf("status %d\n", status);
}

static void atExit(void) {
  step(N, out[Threads], in);
  show("at exit", N, out[Threads]);
}

int main(void) {
  fill(N, in, 1);
  atexit(atExit);
  pthread_t threads[Threads];
  for (int i = 0; i < Threads; i++)
    pthread_create(&threads[i], NULL, work, out[i]);
  // Such a child loses whatever only the other threads' stacks point at, so
  // it is the last one that can be checked for leaks.
  for (int round = 0; round < 10; round++)
    forkInScope(out[Threads], _exit);
  for (int i = 0; i < Threads; i++) {
    pthread_join(threads[i], NULL);
    show("thread", N, out[i]);
  }
  multiply();
  forkInScope(out[Threads], exit);
}
