// An error flushes the streams and ends the program, even while another thread
// waits for input.
//
// RUN: %cc %s %S/Inputs/step.c -o %t
// RUN: not env ACCEL_DEVICE=abacus %t %t.log 2>&1 | FileCheck %s
// RUN: grep logged %t.log
// CHECK: printed
// CHECK-NEXT: error: ACCEL_DEVICE is 'abacus'

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

void step(int n, unsigned *out, const unsigned *in);

static void *readInput(void *input) {
  fgetc(input);
  return NULL;
}

int main(int argc, char **argv) {
  alarm(20);
  fputs("logged\n", fopen(argv[1], "w"));
  puts("printed");
  int ends[2];
  pipe(ends);
  FILE *input = fdopen(ends[0], "r");
  pthread_t thread;
  pthread_create(&thread, NULL, readInput, input);
  for (; ftrylockfile(input) == 0; usleep(1000))
    funlockfile(input);
  step(1, (unsigned[]){1}, (unsigned[]){1});
}
