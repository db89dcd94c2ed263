// ACCEL_PROFILE writes a trace, a table by line, and hints.
//
// RUN: %cc --accel-strict %s -o %t
// RUN: env ACCEL_DEVICE=emu ACCEL_PROFILE=%t.json %t 2>&1 | FileCheck %s --implicit-check-not=hint
// RUN: %python -m json.tool --compact %t.json | FileCheck %s --check-prefix=TRACE
// RUN: rm -f %t.*.rank && env ACCEL_PROFILE=%t.%%p.rank %t && %python -m json.tool %t.[0-9]*.rank
//
// CHECK:      seconds runs launches bytes to bytes from device line
// CHECK-NEXT: {{[0-9.]+}} 5 5 40000 40000 emu say "hi".c:10
// CHECK-NEXT: {{[0-9.]+}} 0 0 0     8000  emu say "hi".c:20
// CHECK-NEXT: {{[0-9.]+}} 5 5 8000  0     emu say "hi".c:22
// CHECK-NEXT: say "hi".c:10: hint: 'a' was copied to the device 5 times; '#pragma accel data'
// CHECK-NEXT: say "hi".c:10: hint: 'a' was copied from the device 5 times
//
// TRACE:      {"traceEvents":[
// TRACE-SAME: {"args":{"array":"a","bytes":8000,"device":"emu","direction":"to","file":"say \"hi\".c","line":10},
// TRACE-SAME: "cat":"copy","dur":{{[0-9.]+}},"name":"a to device","ph":"X","pid":{{[0-9]+}},"tid":{{[0-9]+}},"ts":
// TRACE-SAME: "cat":"kernel"
// TRACE-SAME: "cat":"region"
// TRACE-SAME: "accelSummary":[{"bytes_from_device":40000,

#include <sched.h>

static double a[1000];

int main(void) {
  for (int t = 0; t < 5; t++) {
#line 10 "say \"hi\".c"
#pragma accel
    for (int i = 0; i < 1000; i++)
      a[i] += i;
    sched_yield(); // Whoever runs now may look at the array.
  }
#line 20
#pragma accel data map(tofrom : a)
  for (int t = 0; t < 5; t++) {
#pragma accel
    for (int i = 0; i < 1000; i++)
      a[i] += i;
  }
}
