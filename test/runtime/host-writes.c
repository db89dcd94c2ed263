// Host code that overwrites what a region left on the device fetches none of it.
// RUN: %compare -O2
// RUN: env ACCEL_DEVICE=emu ACCEL_PROFILE=%t.json %t 2>&1 >/dev/null \
// RUN:   | awk '/emu|host code/ { from += $5 } END { exit from > 1000 }'

#include <stdio.h>
#include <stdlib.h>

enum { N = 65536 };
int table[16], indices[N];

// The symbol of its array starts as the compiler's own do.
static void accel(int which) {
  static int a[N];
#pragma accel data map(to : a)
  for (int t = 0; t < 3; t++) {
    if (which == 0) {
      for (int i = 0; i < N; i++)
        a[i] = rand() % 10;
    } else if (which == 1) {
      for (int i = 0; i < N; i++)
        a[i] = table[indices[i]] + t;
    } else {
      for (int i = 0; t == 0 && i < N; i++)
        a[i] = i;
      sscanf("25", "%d", &a[5]);
    }
#pragma accel
    for (int i = 0; i < N; i++)
      a[i] = 2 * a[i] + 1;
    printf("%d\n", a[5]);
  }
}

int main(void) {
  for (int i = 0; i < N; i++)
    table[indices[i] = i * 7 % 16] = i % 100;
  for (int which = 0; which < 3; which++)
    accel(which);
}
