// The workers compute in the floating-point mode of their caller, and not in
// that of the thread which once started them.
//
// RUN: %cc --accel-strict %s -lm -o %t
// RUN: env ACCEL_DEVICE=cpu ACCEL_NUM_THREADS=3 %t
// RUN: env ACCEL_DEVICE=emu ACCEL_NUM_THREADS=3 %t

#include <assert.h>
#include <fenv.h>

enum { N = 1 << 20 };
static float x[N];

[[gnu::noinline]] static void addTiny(void) {
#pragma accel
  for (int i = 0; i < N; i++)
    x[i] += 0x1p-30f;
}

int main(void) {
  fesetround(FE_UPWARD);
  addTiny();
  fesetround(FE_TONEAREST);
  for (int i = 0; i < N; i++)
    x[i] = 1;
  for (int t = 0; t < 30; t++)
    addTiny();
  for (int i = 0; i < N; i++)
    assert(x[i] == 1);
}
