// On a device with its own memory, only what a directive names is moved.
//
// RUN: %cc %unseen --accel-strict %s %S/Inputs/step.c -o %t
// RUN: env ACCEL_DEVICE=emu %t | FileCheck %s
// RUN: not env ACCEL_DEVICE=emu %t negative 2>&1 | FileCheck %s --check-prefix=NEGATIVE

#include <stdio.h>

void step(int n, unsigned *out, const unsigned *in);

static unsigned a[3] = {1, 1, 1}, ones[3] = {1, 1, 1};

static void print(const char *when) {
  printf("%s: %u %u %u\n", when, a[0], a[1], a[2]);
}

int main(int argc, char **argv) {
  // NEGATIVE: separate-memory.c:[[@LINE+1]]: error: the section of 'a{{.*}}' has the length -1
#pragma accel update to(a[0 : 1 - argc])

#pragma accel data map(tofrom : a)
  {
    step(3, a, ones);
    print("in the scope"); // CHECK: in the scope: 1 1 1
#pragma accel update from(a[1 : 1])
    print("updated"); // CHECK: updated: 1 4 1
#pragma accel data map(tofrom : a)
    step(3, a, ones);
    print("inner scope left"); // CHECK: inner scope left: 1 4 1
    a[0] = a[2] = 50;
#pragma accel update to(a[2 : 1])
  }
  print("left"); // CHECK: left: 13 13 50
}
