// However a scope or a mapping ends, later code sees what it would without it.
// RUN: %compare -O0 -pthread %S/Inputs/unseen.c
// RUN: %compare -O2 -pthread -fexceptions %S/Inputs/unseen.c

#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <ucontext.h>

enum { N = 3000 };
int a[N], b[N];
static jmp_buf back;
static ucontext_t outside, fiber;

void fill(int *a, int n, int value);
long total(const int *a, int n);

static void increment(int *p) {
#pragma accel
  for (int i = 0; i < N; i++)
    p[i]++;
}

/// Only unseen code touches the array, so no mapping of it may be left.
static void check(int *p) {
  printf("%ld ", total(p, N));
  fill(p, N, 10);
  increment(p);
  printf("%ld\n", total(p, N));
}

static void *leave(void *byExit) {
#pragma accel data map(a)
  {
    increment(a);
    if (byExit)
      pthread_exit(NULL);
    longjmp(back, 1);
  }
}

static void yieldInScope(void) {
#pragma accel data map(b)
  {
    increment(b);
    swapcontext(&fiber, &outside);
  }
}

int main(int argc, char **argv) {
  if (!setjmp(back))
    leave(NULL);
  check(a);

  if (!setjmp(back)) {
#pragma accel data map(a) map(b)
    {
      increment(b);
      leave(NULL);
    }
  }
  check(a);
  check(b);

  pthread_t thread;
  pthread_create(&thread, NULL, leave, a);
  pthread_join(thread, NULL);
  check(a);

  // Two scopes that do not nest, and then a jump.
  static char stack[1 << 18];
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  fiber.uc_link = &outside;
  makecontext(&fiber, yieldInScope, 0);
#pragma accel data map(a)
  swapcontext(&outside, &fiber);
  swapcontext(&outside, &fiber);
  if (!setjmp(back))
    leave(NULL);
  check(b);

  // An empty section ends the mapping that it points into, unless it was entered.
#pragma accel enter data map(to : a)
#pragma accel data map(to : a[5 : argc - 1])
  increment(a);
  increment(a);
#pragma accel exit data map(from : a[ : 0])
  check(a);
}
