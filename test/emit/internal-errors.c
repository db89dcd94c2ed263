// After an internal error a user's compile goes on, says so, and is still right.
// Here the region's text is damaged between the front end and the emitter.
//
// RUN: %accel-cc -S -emit-llvm -Xclang -disable-llvm-passes %s -o %t.ll
// RUN: sed 's/reference a/reference b/' %t.ll > %t.text.ll
// RUN: sed 's/^\(.*\)  operand /\1# operand /' %t.ll > %t.call.ll
// RUN: not %accel-cc %t.text.ll -o %t 2>&1 | FileCheck %s --check-prefix=FATAL
// RUN: not %accel-cc %t.call.ll -o %t 2>&1 | FileCheck %s --check-prefix=FATAL
// RUN: env -u ACCEL_FATAL_INTERNAL_ERRORS %accel-cc %t.text.ll -o %t 2>&1 | FileCheck %s
// RUN: %t
// RUN: env -u ACCEL_FATAL_INTERNAL_ERRORS %accel-cc %t.call.ll -o %t 2>&1 | FileCheck %s
// RUN: %t
//
// FATAL: error: {{.*}}internal error in accel
// CHECK: warning: {{.*}}internal error in accel, which falls back to slower code: {{.*}}; please report it

int a[100];

int main(void) {
#pragma accel
  for (int i = 0; i < 100; i++)
    a[i] = i;
  return a[99] != 99;
}
