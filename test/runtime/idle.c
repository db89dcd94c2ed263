// While the runtime is idle, a small run makes no request and prepares no load.
// RUN: %cc %s -Wl,--wrap=accel_region_enter,--wrap=accel_prepare_load -o %t
// RUN: %t | FileCheck %s
// RUN: env ACCEL_DEVICE=cpu %t | FileCheck %s --check-prefix=BUSY
// RUN: env ACCEL_LOG=1 %t | FileCheck %s --check-prefix=BUSY

// CHECK: 8: 0 requests, 0 loads, sum 8
// CHECK: 10000: 1 requests, 0 loads, sum 10008
// BUSY: 8: 1 requests, {{[1-9]}} loads, sum 8

#include <stdint.h>
#include <stdio.h>

static int requests, loads;

// NOLINTBEGIN(bugprone-reserved-identifier)
int __real_accel_region_enter(const void *request, void **state);
int __wrap_accel_region_enter(const void *request, void **state) {
  requests++;
  return __real_accel_region_enter(request, state);
}

const void *__real_accel_prepare_load(const void *, int64_t, int, void *);
const void *__wrap_accel_prepare_load(const void *address, int64_t bytes,
                                      int check, void *room) {
  loads++;
  return __real_accel_prepare_load(address, bytes, check, room);
}
// NOLINTEND(bugprone-reserved-identifier)

struct Row {
  int length;
  double *values;
};

__attribute__((noinline)) void bump(const struct Row *row) {
#pragma accel
  for (int i = 0; i < row->length; i++)
    row->values[i] += 1;
}

int main(void) {
  static double values[10000];
  for (int n = 8; n <= 10000; n *= 1250) {
    bump(&(struct Row){n, values});
    double sum = 0;
    for (int i = 0; i < n; i++)
      sum += values[i];
    printf("%d: %d requests, %d loads, sum %g\n", n, requests, loads, sum);
  }
}
