// The page gives each line the rung of the innermost region around it.
//
// RUN: %accel-cc -O1 --accel-targets=cpu --accel-report=%t.json -c %s -o %t.o
// RUN: accel-report %t.json -o %t.html
// RUN: sed 's/<[^>]*>/ /g' %t.html | FileCheck %s

// A report that names no rungs still opens.
// RUN: grep -v '"rung":' %t.json > %t.old.json
// RUN: accel-report %t.old.json -o %t.old.html
// RUN: grep -q '>mapped<' %t.old.html

// CHECK:      host control #pragma accel
// CHECK-NEXT: host control while (
// CHECK-NEXT: affine for (
// CHECK-NEXT: affine x[i] /= 2;
// CHECK-NEXT: host control show(
// CHECK-NEXT: inspected for (
// CHECK-NEXT: inspected y[to[i]] = x[i];
// CHECK-NEXT: host control #pragma accel loop
// CHECK-NEXT: asserted for (
// CHECK-NEXT: asserted y[i] = elsewhere(
// CHECK-NEXT: none for (
// CHECK-NEXT: none show(
// CHECK-NEXT: host control }

void show(double x);
double elsewhere(double x);

void solve(int n, double *x, double *y, const int *to) {
#pragma accel
  while (x[0] > 1) {
    for (int i = 0; i < n; i++)
      x[i] /= 2;
    show(x[0]);
    for (int i = 0; i < n; i++)
      y[to[i]] = x[i];
#pragma accel loop independent
    for (int i = 0; i < n; i++)
      y[i] = elsewhere(y[i]);
    for (int i = 0; i < n; i++)
      show(y[i]);
  }
}
