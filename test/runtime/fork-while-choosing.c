// A child can run regions, whatever another thread's region was doing at the
// fork. This one keeps asking whether new addresses are CUDA's.
//
// RUN: %accel-cc -O1 --accel-strict %s %S/Inputs/step.c -o %t
// RUN: %t

#include <assert.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { Rows = 4, Columns = 1 << 16 };
static unsigned m[Rows][Columns];
static _Atomic int done;

void step(int n, unsigned *out, const unsigned *in);

static void *work(void *unused) {
  for (int t = 0; !done; t ^= 1)
    step(1, m[t], m[!t]);
  return NULL;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, work, NULL);
  for (int round = 0; round < 100; round++) {
    if (fork() == 0) {
      alarm(20);
      step(1, m[2], m[3]);
      _exit(0);
    }
    int status;
    assert(wait(&status) > 0 && status == 0);
  }
  done = 1;
  pthread_join(thread, NULL);
}
