// A region that runs as the original code sees and leaves current data, and
// ACCEL_LOG and ACCEL_STRICT say why it did.
//
// RUN: env MAY_REFUSE=1 %compare -O1 -w %S/Inputs/step.c
// RUN: env MAY_REFUSE=1 %compare -O1 -w %S/Inputs/step.c %unseen
// RUN: env ACCEL_DEVICE=emu ACCEL_LOG=1 %t 2>&1 | FileCheck %s
// RUN: not env ACCEL_DEVICE=emu ACCEL_STRICT=1 %t 2>&1 | FileCheck %s --check-prefix=STRICT
// RUN: env ACCEL_DEVICE=host ACCEL_LOG=1 %t 2>&1 | FileCheck %s --check-prefix=HOST
// RUN: env ACCEL_LOG=1 %t 2>&1 | FileCheck %s --check-prefix=AUTO

#include "Inputs/show.h"

enum { N = 64 };
static unsigned a[N], b[N];

void step(int n, unsigned *out, const unsigned *in);

static void addRows(int rows, int columns, int ld, unsigned *m) {
#pragma accel
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      m[i * ld + j] = 2 * m[i * ld + j] + i;
}

static void refused(void) {
#pragma accel
  for (int i = 0; i < 2; i++) {
    printf("%u\n", a[i]);
    step(N, b, a);
    a[i] += b[i];
  }
}

int main(int argc, char **argv) {
  fill(N, a, 1);
  fill(N, b, 2);
#pragma accel data map(tofrom : a, b)
  {
    // CHECK: accel: {{.*}}step.c:2: ran on emu{{$}}
    // HOST: step.c:2: ran on host: ACCEL_DEVICE=host
    // AUTO: step.c:2: ran on host: too little work
    step(N, a, b);
    // CHECK: original-code.c:[[@LINE+1]]: ran on host: the if clause is false
#pragma accel if (argc > 1)
    for (int i = 0; i < N; i++)
      b[i] += a[i];
    step(N, a, b);
    // CHECK: step.c:2: ran on host: what it writes through 'out' may overlap
    // STRICT: step.c:2: error: {{.*}} ACCEL_STRICT forbids: what it writes through 'out' may overlap
    step(N - 1, a + 1, a);
    step(N, b, a);
    // CHECK: original-code.c:{{[0-9]+}}: ran on host: {{.+}}
    addRows(4, 10, 8, b);
    step(N, a, b);
    // CHECK: original-code.c:{{[0-9]+}}: ran on host: {{.*}}prints
    refused();
    step(N, a, b);
  }
  show("a", N, a);
  show("b", N, b);
}
