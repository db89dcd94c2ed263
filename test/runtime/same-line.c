// Only the last exit says what is copied back, even if an earlier one has the
// same line number in another file.
//
// RUN: %cc %unseen --accel-strict %s %S/Inputs/step.c -o %t
// RUN: env ACCEL_DEVICE=emu %t

#include <assert.h>

static unsigned a[1] = {1}, b[1];

void step(int n, unsigned *out, const unsigned *in);

int main(void) {
#pragma accel enter data map(to : a)
#pragma accel enter data map(to : a)
  step(1, a, b);
#line 100 "inner.c"
#pragma accel exit data map(from : a)
  a[0] = 50;
#line 100 "outer.c"
#pragma accel exit data map(release : a)
  assert(a[0] == 50);
}
