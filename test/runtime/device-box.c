// A device pointer is known as one even if the box around the elements that a
// region may touch starts or ends far outside its buffer.
//
// RUN: %accel-cc -O1 --accel-targets=emu %s -o %t
// RUN: env ACCEL_DEVICE=emu ACCEL_STRICT=1 ACCEL_PROFILE=%t.json %t 2>%t.err | FileCheck %s
// CHECK: 7 9
//
// Two runs and two launches, and nothing is copied back as if to the host.
// RUN: FileCheck %s --check-prefix=PROFILE <%t.err
// PROFILE: 2 2 {{[0-9]+}} 0 emu

#include <stdio.h>

enum { N = 1 << 16, Half = N / 2 };
static int values[N], wanted[N];

static void setShifted(int *out, int shift, int value) {
#pragma accel
  for (int i = 0; i < N; i++)
    if (wanted[i])
      out[i + shift] = value;
}

int main(void) {
  int *pointer = values;
  wanted[Half] = 1;
#pragma accel data map(tofrom : pointer[0 : N])
  {
#pragma accel data use_device_ptr(pointer)
    {
      setShifted(pointer, -Half, 7);
      setShifted(pointer, Half - 1, 9);
    }
  }
  printf("%d %d\n", values[0], values[N - 1]);
}
