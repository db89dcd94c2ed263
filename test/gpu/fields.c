// Copies of an array of structs leave out the fields that are not used.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

enum { N = 1000 };

struct Tap {
  float before[100], weight, after[100];
};

// The device has nothing before the first weight, or after the last.
// CHECK-LABEL: target
// CHECK: place taps: constant
// CHECK: host
// CHECK: copy 808 bytes _constant_taps{{.*}}[400] <- taps[400]
static void constant(struct Tap *taps, float *in, float *out) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int k = 0; k < 2; k++)
      out[i] += taps[k].weight * in[i + k] + taps[1 - k].weight;
}

// A subscript that comes from data may reach any byte of the section.
// CHECK-LABEL: target
// CHECK: place taps: shared
// CHECK: copy 804 bytes _shared_taps
static void shared(struct Tap *taps, int *which, float *out) {
#pragma accel place(shared : taps) map(to : taps[0 : 2])
  for (int i = 0; i < N; i++)
    out[i] += taps[which[i] & 1].weight;
}

struct Account {
  int history[1 << 21];
  long total;
};

// Whole structs would not fit on a thread's stack.
// CHECK-LABEL: target
// CHECK: allocate private _private_accounts[16]
static void accumulators(int *amounts, struct Account *accounts) {
#pragma accel
  for (int i = 0; i < N; i++)
    accounts[i % 2].total += amounts[i];
}

int main(void) {
  void *taps = FILLED(float, 402), *out = FILLED(float, N);
  constant(taps, FILLED(float, N + 1), out);
  SHOW(float, out, N);
  shared(taps, FILLED(int, N), out);
  SHOW(float, out, N);
  static struct Account accounts[2];
  accumulators(FILLED(int, N), accounts);
  printf("%ld %ld\n", accounts[0].total, accounts[1].total);
}
