// Many short loops around costly statements are not all written out.
// RUN: %compare -O1
// RUN: test $(grep -c 'call S' %t.plan) -lt 2500

#include <math.h>
#include <stdio.h>

enum { GROUPS = 5, SIZE = 64 };
float in[GROUPS][SIZE], out[GROUPS][SIZE];

#define PASS(from, to)                                                         \
  for (int r = 0; r < rounds; r++)                                             \
    for (int p = 0; p < SIZE; p++) {                                           \
      float x = from[p] + r, y = sqrtf(1 + x * x), z = x / y;                  \
      to[p] += z / (y + 2) + sqrtf(y);                                         \
    }

int main(int argc, char **argv) {
  int groups = GROUPS - 1 + argc, rounds = 2 + argc;
  for (int i = 0; i < GROUPS * SIZE; i++)
    in[i / SIZE][i % SIZE] = i % 13;
#pragma accel
  for (int g = 0; g < groups; g++) {
    float a[SIZE], b[SIZE], c[SIZE];
    for (int p = 0; p < SIZE; p++)
      a[p] = in[g][p], b[p] = c[p] = 0;
    for (int again = 0; again < rounds; again++) {
      PASS(a, b) PASS(b, c) PASS(c, a) PASS(a, c) PASS(c, b) PASS(b, a)
    }
    for (int p = 0; p < SIZE; p++)
      out[g][p] = a[p];
  }
  for (int g = 0; g < GROUPS; g++)
    printf("%a\n", out[g][g]);
}
