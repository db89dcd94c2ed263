// accel's own data directives do nothing under a false `if`, and then do not
// evaluate their sections.
//
// RUN: %accel-cc -O2 --accel-targets=emu %s -o %t
// RUN: env ACCEL_DEVICE=emu %t | FileCheck %s

#include <accel.h>
#include <stdio.h>

struct Grid {
  int Cells[8];
};

static void probe(struct Grid *Given, int *A) {
#pragma accel enter data map(to : Given->Cells[0 : Given->Cells[0]]) if (Given)
#pragma accel update to(Given->Cells[0 : Given->Cells[0]]) if (Given)
#pragma accel data map(A[0 : 8]) if (Given)
  {
    int *Host = A;
#pragma accel data use_device_ptr(A) if (Given)
    printf("%d ", A != Host);
    printf("%d %d\n", accel_device_pointer(A) != NULL,
           Given && accel_device_pointer(Given));
  }
#pragma accel exit data map(from : Given->Cells[0 : 8]) if (Given)
}

int main(void) {
  struct Grid Full = {{8}};
  int A[8] = {0};
  probe(NULL, A);
  // CHECK: 0 0 0
  probe(&Full, A);
  // CHECK: 1 1 1
  printf("%d\n", accel_device_pointer(&Full) != NULL);
  // CHECK: {{^}}0
}
