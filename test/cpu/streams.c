// Arrays that no cache holds are prefetched, and stored around the caches from
// the first aligned vector of each row.
//
// RUN: env DEVICES="cpu:1 cpu:3" %compare -O2 -march=native
// RUN: FileCheck %s < %t.plan
// RUN: cat %t.temps/*smooth*.ll | FileCheck %s --check-prefix=IR
// RUN: %if x86 %{ cat %t.temps/*smooth*.ll | FileCheck %s --check-prefix=X86 %}
// RUN: cat %t.temps/*scale*.ll | not grep nontemporal

#include <stdio.h>
#include <stdlib.h>

// CHECK: _bypasses
// IR: @llvm.prefetch
// X86-DAG: !nontemporal
// X86-DAG: sfence
static void smooth(int Rows, int Columns, const float *In, float *Out) {
#pragma accel
  for (int I = 1; I < Rows - 1; I++)
    for (int J = 1; J < Columns - 1; J++)
      Out[I * Columns + J] =
          (In[(I - 1) * Columns + J] + In[(I + 1) * Columns + J] +
           In[I * Columns + J - 1] + In[I * Columns + J + 1]) /
          4;
}

// The line of an element that is read is in the cache anyway.
static void scale(int Count, float *Values) {
#pragma accel
  for (int I = 0; I < Count; I++)
    Values[I] *= 3;
}

int main(void) {
  enum { Rows = 9001, Columns = 1201, Count = Rows * Columns };
  float *In = malloc(Count * sizeof *In), *Out = malloc(Count * sizeof *Out);
  for (int I = 0; I < Count; I++)
    In[I] = Out[I] = (float)(I % 1021);
  smooth(Rows, Columns, In, Out);
  scale(Count, Out);
  unsigned long Hash = 0;
  for (int I = 0; I < Count; I++)
    Hash = Hash * 31 + (unsigned long)(4 * Out[I]);
  printf("%lx\n", Hash);
  free(In);
  free(Out);
}
