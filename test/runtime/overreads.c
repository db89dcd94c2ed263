// A program that is built with AddressSanitizer gets no report about the bytes
// around its arrays, which the runtime may read if their page is readable.
//
// RUN: %cc --accel-strict -fsanitize=address %s -o %t
// RUN: env ACCEL_DEVICE=cpu ACCEL_STRICT=1 %t
// RUN: env ACCEL_DEVICE=emu ACCEL_STRICT=1 %t
// RUN: env ACCEL_DEVICE=emu ACCEL_VERIFY=1 %t
//
// A section that is too long is the program's own fault.
// RUN: not env ACCEL_DEVICE=emu %t section 2>&1 | FileCheck %s
// CHECK: AddressSanitizer: heap-buffer-overflow

#include <assert.h>
#include <stdlib.h>

enum { N = 100, Few = 10 };
static int wanted[N];

static void pick(int *to, const int *from) {
#pragma accel
  for (int i = 0; i < N; i++)
    if (wanted[i])
      to[i] = from[i] + 1;
}

static void pickRows(int (*to)[N], const int *lengths) {
#pragma accel
  for (int i = 0; i < 2; i++)
    if (wanted[i + Few])
      for (int j = 0; j < lengths[Few]; j++)
        to[i][j] = 1;
}

int main(int argc, char **argv) {
  static int rows[2][N];
  // Each is far enough from the other for their boxes not to overlap.
  int *to = calloc(Few, sizeof *to), *from = calloc(4 * Few, sizeof *from);
  int *lengths = calloc(Few, sizeof *lengths);
  for (int i = 0; i < Few; i++)
    wanted[i] = 1;
#pragma accel data map(to : from[0 : argc > 1 ? N : 0])
  pick(to, from);
  assert(to[Few - 1] == 1);
  pickRows(rows, lengths);
  free(to), free(from), free(lengths);
}
