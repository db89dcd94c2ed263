// Code in other files needs `update`. With its updates a program moves only what
// they name, and without them ACCEL_VERIFY says where they belong.
//
// RUN: %compare -O2 %S/Inputs/unseen.c
// RUN: env ACCEL_DEVICE=emu ACCEL_PROFILE=%t.json %t 2>&1 >/dev/null \
// RUN:   | awk '/emu/ { to += $4; from += $5 } END { print to, from }' \
// RUN:   | FileCheck %s --check-prefix=BYTES
// RUN: env ACCEL_DEVICE=cpu ACCEL_VERIFY=1 ACCEL_STRICT=1 %t
// RUN: %cc -DNO_FROM %s %S/Inputs/unseen.c -o %t
// RUN: env ACCEL_DEVICE=cpu ACCEL_VERIFY=1 %t 2>&1 | FileCheck %s --check-prefix=FROM
// RUN: %cc -DNO_TO %s %S/Inputs/unseen.c -o %t
// RUN: env ACCEL_DEVICE=emu ACCEL_VERIFY=1 %t 2>&1 | FileCheck %s --check-prefix=TO

#include <stdio.h>

enum { N = 10000, HALO = 100 };
int a[N];

void fill(int *a, int n, int value);
long total(const int *a, int n);

static void twice(void) {
#pragma accel
  for (int i = 0; i < N; i++)
    a[i] = 2 * a[i] + 1;
}

int main(void) {
  // The array each way, and then two halos out and three in.
  // BYTES: 41200 40800
#pragma accel data map(a)
  {
    twice();
#ifndef NO_FROM
#pragma accel update from(a[0 : HALO])
#endif
    // FROM: unseen-code.c:[[@LINE+1]]: verify: 'total' is handed 'a', which the region at {{.*}}:[[@LINE-14]] has left on the device; add 'update from(a)'
    printf("%ld\n", total(a, HALO));
    twice();

    // TO: unseen-code.c:[[@LINE+1]]: verify: 'fill' has changed 'a' on the host; add 'update to(a)'
    fill(a + 5000, HALO, 7);
    // This must not fetch the device's older values over those.
    printf("%d\n", a[5001]);
#ifndef NO_TO
#pragma accel update to(a[5000 : HALO])
#endif
    twice();

    for (int i = 0; i < HALO; i++)
      a[i] = i;
#pragma accel update to(a[0 : HALO])
#pragma accel update from(a[N - HALO : HALO])
    for (int i = N - HALO; i < N; i++)
      a[i] += a[i - (N - HALO)];
#pragma accel update to(a[N - HALO : HALO])
    twice();
  }
  printf("%ld\n", total(a, N));
}
