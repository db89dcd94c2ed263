// A statement's own large array is not copied for each lane or GPU thread.
// RUN: env DEVICES=cpu %compare -O1
// RUN: %accel-cc -O1 -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: warning: this region has no GPU kernel: a statement declares over 32 KB

#include <stdio.h>

enum { N = 64, LARGE = 150000 };
double sums[N];
int steps[N];

int main(void) {
  for (int i = 0; i < N; i++)
    steps[i] = i;
#pragma accel
  for (int i = 0; i < N; i++)
    for (int left = steps[i]; left > 0; left /= 8) {
      double table[LARGE];
      for (int k = 0; k < LARGE; k++)
        table[k] = k * left;
      sums[i] += table[left * 977 % LARGE];
    }
  printf("%f %f\n", sums[1], sums[N - 1]);
}
