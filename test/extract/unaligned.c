// memcpy reads from any address. A GPU faults on a load that claims more
// alignment than it has, so the IR is checked as well as the values.
// RUN: %compare -O1
// RUN: %accel-cc -S -emit-llvm -Xclang -disable-llvm-passes %s -o - \
// RUN:   | FileCheck %s

#include "Inputs/cases.h"
#include <string.h>

// CHECK: load float, ptr {{.*}}, align 1
static int words(int n, const unsigned char *bytes, int *a) {
#pragma accel
  for (int i = 0; i < n; i++) {
    float word;
    memcpy(&word, bytes + 5 * i + 1, sizeof word);
    a[i] = word > 1;
  }
  return a[3];
}

static int records(int n, const void *stream, int *a) {
#pragma accel
  for (int i = 0; i < n; i++) {
    struct {
      int first, second;
    } pair;
    memcpy(&pair, (const char *)stream + 8 * i, sizeof pair);
    a[i] = pair.first ^ pair.second;
  }
  return a[3];
}

int main(void) {
  CASE(words(70, Bytes, A));
  CASE(records(70, Bytes + 1, A));
}
