// The program's handler for a fault runs on the thread that entered the region,
// whichever worker has the fault.
//
// RUN: %cc --accel-strict %s %S/Inputs/step.c -o %t
// RUN: env ACCEL_NUM_THREADS=3 ACCEL_DEVICE=cpu %t
// RUN: env ACCEL_NUM_THREADS=3 ACCEL_DEVICE=emu %t

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <assert.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { Bytes = 4 << 20, N = Bytes / sizeof(unsigned), Pieces = 16 };
static unsigned out[N];
static sigjmp_buf back;
static _Thread_local int isMain;
static char *volatile faulted;
static volatile int faults;

void step(int n, unsigned *out, const unsigned *in);

static void jump(int number, siginfo_t *info, void *context) {
  assert(isMain);
  faulted = info->si_addr;
  siglongjmp(back, 1);
}

static void mend(int number, siginfo_t *info, void *context) {
  assert(isMain);
  char *address = info->si_addr;
  mprotect(address - (uintptr_t)address % getpagesize(), 1, PROT_READ);
  faults++;
}

static void handleWith(void (*handler)(int, siginfo_t *, void *), int flags) {
  struct sigaction action = {.sa_sigaction = handler,
                             .sa_flags = SA_SIGINFO | flags};
  sigaction(SIGSEGV, &action, NULL);
}

static struct sigaction current(void) {
  struct sigaction action;
  sigaction(SIGSEGV, NULL, &action);
  return action;
}

int main(void) {
  isMain = 1;
  char *in = mmap(NULL, Bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  // The workers start before there is a handler.
  step(N, out, (unsigned *)in);

  for (volatile int round = 0; round < 4 * Pieces; round++) {
    int once = round % 2 ? SA_RESETHAND : 0;
    char *bad = in + round / 4 * (Bytes / Pieces);
    mprotect(in, Bytes, PROT_READ);
    mprotect(bad, in + Bytes - bad, PROT_NONE);
    handleWith(jump, once);
    if (!sigsetjmp(back, 1))
      step(N, out, (unsigned *)in), abort();
    assert(faulted >= bad && faulted < in + Bytes);
    assert(once ? current().sa_handler == SIG_DFL
                : current().sa_sigaction == jump);
  }

  mprotect(in, Bytes, PROT_NONE);
  handleWith(mend, 0);
  out[N - 1] = 1;
  step(N, out, (unsigned *)in);
  assert(out[N - 1] == 3 && faults >= Bytes / getpagesize());
  assert(current().sa_sigaction == mend);
}
