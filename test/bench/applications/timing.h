// What every application needs to time itself.
#pragma once

#include <time.h>

static inline double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + 1e-9 * t.tv_nsec;
}

// Hides a size from the compiler.
static inline int at_run_time(int value) {
  volatile int copy = value;
  return copy;
}
