// Data directives leave a program's results as they are.
//
// RUN: %compare -O1 %S/Inputs/step.c
// RUN: %compare -O1 %S/Inputs/step.c %unseen
// RUN: env ACCEL_DEVICE=emu ACCEL_STRICT=1 ACCEL_VERIFY=1 %t | diff %t.expected -

#include "Inputs/show.h"

enum { N = 600, Rows = 20, Columns = N / Rows };
static unsigned a[N], b[N];

void step(int n, unsigned *out, const unsigned *in);

static void swapped(unsigned *p, unsigned *q) {
#pragma accel data map(tofrom : p[0 : N], q[0 : N])
  for (int t = 0; t < 5; t++) {
    step(N, p, q);
    unsigned *old = p;
    p = q;
    q = old;
  }
}

static void leftEarly(int how) {
  for (int t = 0; t < 2; t++) {
#pragma accel data map(tofrom : a) map(to : b)
    {
      step(N, a, b);
      if (how == 0)
        return;
      if (how == 1)
        break;
      if (how == 2)
        goto out;
      continue;
    }
  }
out:
  a[0]++;
}

static void counted(void) {
#pragma accel enter data map(to : a)
  step(N, a, b);
#pragma accel enter data map(to : a[10 : 20])
  step(N, a, b);
#pragma accel exit data map(release : a[10 : 20])
  step(N, a, b);
#pragma accel exit data map(from : a)
}

static void partlyPresent(void) {
#pragma accel data map(tofrom : a[100 : 200])
  {
    step(200, a + 100, b);
    step(N, a, b);
    step(150, a + 150, b);
    step(N, b, a);
#pragma accel data map(tofrom : a[250 : 100])
    step(250, a + 100, b);
    step(200, a + 100, b);
  }
}

static void aliased(const unsigned *in, unsigned *out) {
#pragma accel data map(to : in[0 : N]) map(from : out[0 : N])
  step(N, out, b);
}

static void column(unsigned (*m)[Columns]) {
#pragma accel data map(tofrom : m[0 : Rows][0 : Columns])
  {
    step(N, m[0], b);
#pragma accel update from(m[0 : Rows][3 : 1])
    for (int i = 0; i < Rows; i++)
      m[i][7] = m[i][3];
#pragma accel update to(m[0 : Rows][7 : 1])
    step(N, m[0], b);
  }
}

static void extentFromTheCaller(int n, unsigned *out, const unsigned *table) {
#pragma accel data map(to : table[0 : n])
#pragma accel
  for (int i = 0; i < n; i++)
    out[i] = table[out[i] % n];
}

static void empty(unsigned *none) {
#pragma accel data map(tofrom : none[0 : 0])
  step(0, none, none);
#pragma accel update from(a) to(b)
#pragma accel exit data map(from : a)
}

#define CHECK(call) (call, show(#call, N, a), show(#call, N, b))

int main(void) {
  fill(N, a, 1);
  fill(N, b, 2);
  CHECK(swapped(a, b));
  for (int how = 0; how < 4; how++)
    CHECK(leftEarly(how));
  CHECK(counted());
  CHECK(partlyPresent());
  CHECK(aliased(a, a));
  CHECK(column((void *)a));
  CHECK(extentFromTheCaller(N, a, b));
  CHECK(empty(0));
}
