// Version 2 of the interface, spelled out in words and not taken from abi.h, so
// that a change without a new version fails here.
//
// RUN: %clang -c %s -o %t.o && %cc %t.o -o %t
// RUN: env ACCEL_DEVICE=cpu %t 2 | FileCheck %s
// RUN: env ACCEL_DEVICE=emu %t 2 | FileCheck %s
// RUN: not %t 1000 2>&1 | FileCheck %s --check-prefix=NEWER
// RUN: not %t 1 2>&1 | FileCheck %s --check-prefix=OLDER
// RUN: not %t 1 data 2>&1 | FileCheck %s --check-prefix=OLDER
//
// CHECK: ran 1: 11 12 13
// NEWER: old.c:7: error: this code needs version 1000 {{.*}} has version 2; use the runtime that came
// OLDER: old.c:7: error: this code needs version 1 {{.*}} has version 2; recompile it

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef int64_t W;

int accel_region_enter(const W *request, void **state);
void accel_region_leave(void **state);
void accel_launch(void *run, W kernel, const W *grid, W shared_bytes,
                  void *const *arguments, W work);
void accel_data(W version, const char *file, W line, const char *name, W action,
                const W *shape);

static void block(void *const *arguments, const W *place, void *shared) {
  (*(int **)arguments[0])[place[0]] += *(W *)arguments[1];
}

static void host(void *run, W *parameters, void **arrays, W workers) {
  accel_launch(run, 0, (W[]){3, 1, 1}, 0, (void *[]){arrays, parameters}, 3);
}

int main(int argc, char **argv) {
  int a[] = {1, 2, 3};
  W version = strtol(argv[1], NULL, 10), cache = 0, amount = 10, stride = 4,
    count = 3;
  W kernel[] = {(W) "kernel", 8, 1, 1, 1, (W)block};
  W programs[][12] = {{0, 0, 0, 0, 1, (W)kernel, 0, 0, (W)host, 0},
                      {1, 0, 0, 0, 1, (W)kernel, 0, 0, (W)host, 0}};
  W info[] = {(W) "a", 2, 1, 4, 1, 4};
  W region[] = {version, (W) "old.c", 7, 0,           0,        0,
                1,       (W)info,     2, (W)programs, (W)&cache};
  W counts = (W)&count;
  W array[] = {(W)a,   (W)&stride, 0, 4,      counts, 0, 4,
               counts, 0,          4, counts, 1,      1};
  W request[] = {(W)region, (W)&amount, (W)array, 0, 0, 3, 1, 1, 1, 0, 0};
  W shape[] = {(W)a, 4, 1, 3, 4};

  accel_data(argc > 2 ? version : 2, "old.c", 7, "a", 0, shape);
  void *state;
  int ran = accel_region_enter(request, &state);
  accel_region_leave(&state);
  accel_data(2, "old.c", 9, "a", 2, shape);
  printf("ran %d: %d %d %d\n", ran, a[0], a[1], a[2]);
}
