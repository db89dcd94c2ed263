// After a jump out of a region's original code, data stays on the device again.
//
// RUN: %cc %unseen -w %s %S/Inputs/step.c -o %t
// RUN: env ACCEL_DEVICE=emu %t

#include <assert.h>
#include <pthread.h>
#include <setjmp.h>

static unsigned a[1], b[1] = {1};
static jmp_buf back;

void step(int n, unsigned *out, const unsigned *in);

static void jump(void) { longjmp(back, 1); }
static void endThread(void) { pthread_exit(NULL); }

__attribute__((noinline)) static void leaveThrough(void (*leave)(void)) {
  // Far enough down that nothing later overwrites the region's frame.
  volatile char padding[1 << 16];
  padding[0] = 0;
#pragma accel
  for (int i = 0; i < 1; i++)
    a[i] += 100, leave();
}

__attribute__((noinline)) static void *leaveDeepDown(void *leave) {
  volatile char padding[1 << 16];
  padding[0] = 0;
  leaveThrough((void (*)(void))leave);
  return (void *)(long)padding[0];
}

// The host's copy stays as it is only if the region has used the mapping.
static void expectResidentStep(unsigned before) {
#pragma accel update from(a)
  assert(a[0] == before);
  step(1, a, b);
  assert(a[0] == before);
}

int main(void) {
#pragma accel data map(tofrom : a)
  {
    step(1, a, b);
    if (!setjmp(back))
      leaveDeepDown(jump);
    expectResidentStep(101);

    pthread_t thread;
    pthread_create(&thread, NULL, leaveDeepDown, endThread);
    pthread_join(thread, NULL);
    expectResidentStep(404);
  }
}
