// While `auto` starts CUDA, the program goes on. Exit waits only for the call of
// the driver that is in progress.
//
// REQUIRES: ptxas
// RUN: %driver
// RUN: %accel-cc -O1 %s %t.driver/libcuda.so.1 -o %t
// RUN: env LD_LIBRARY_PATH=%t.driver ACCEL_NUM_THREADS=1 %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="started device"
// CHECK: finished

#include "Inputs/driver.h"

#include <accel.h>
#include <stdio.h>
#include <unistd.h>

enum { N = 3000 };
static unsigned sums[N];
static _Atomic bool isStarting, isFinished;

static void holdUp(void) {
  isStarting = true;
  while (!isFinished)
    usleep(1000);
  usleep(500000);
}

static void add(void) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      sums[i] += i ^ j;
}

int main(void) {
  whileStarting = holdUp;
  while (!isStarting)
    add();
  add();
  accel_synchronize();
  puts("finished");
  isFinished = true;
}
