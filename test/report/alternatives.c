// Kernels of which the host launches one are shown as alternatives.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %accel-cc --accel-targets=emu --accel-report=r.json -c %s
// RUN: accel-report r.json && FileCheck %s < report.html
// CHECK: <legend>One of 2, {{[^<]*}}</legend><ol><li><h4><small>kernel0,
// CHECK-SAME: </li><li><h4><small>kernel1,
// CHECK-SAME: </li></ol></fieldset></details>

// A report that does not say what is launched still shows every kernel.
// RUN: sed 's/"launches"/"unknown"/' r.json > old.json
// RUN: accel-report old.json
// RUN: FileCheck %s --check-prefix=OLD --implicit-check-not='<legend' \
// RUN:   < report.html
// OLD: <small>kernel0,
// OLD-SAME: <small>kernel1,

void scale(int n, float *x) {
#pragma accel
  for (int i = 0; i < n; i++)
    x[i] *= 2;
}
