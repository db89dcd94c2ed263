// The page holds the source as text, the decisions and the profile.
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s '<b>é.c'
// RUN: %accel-cc -O2 -w --accel-targets=emu --accel-report=r.json \
// RUN:   '<b>é.c' -o program
// RUN: env ACCEL_DEVICE=emu ACCEL_PROFILE=trace.json ./program
// RUN: accel-report r.json --profile trace.json
// RUN: FileCheck %s --implicit-check-not='<b>' --implicit-check-not='<script' \
// RUN:   --implicit-check-not='src=' < report.html

// CHECK: <a href="#region-0">&lt;b&gt;é.c:{{[0-9]+}}</a>
// CHECK-SAME: >affine<
// CHECK-SAME: >none<
// CHECK: i &lt; n; i++) // &lt;/pre&gt;&lt;script&gt;
// CHECK: Where the time went
// CHECK-SAME: <td>emu</td><td>1</td>
// CHECK-SAME: no other array overlaps c
// CHECK-SAME: >Shared memory<
// CHECK-SAME: <td><code>a</code></td><td><span class="tag shared">
// CHECK-SAME: Not mapped: {{.*}}each of its iterations prints

// A report outlives its source.
// RUN: rm '<b>é.c' && accel-report r.json -o bare.html
// RUN: grep -q 'The source cannot be shown' bare.html

#include <stdio.h>

void multiply(int n, float c[n][n], float a[n][n], float b[n][n]) {
#pragma accel
  for (int i = 0; i < n; i++) // </pre><script>
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
  static float a[8][8], c[8][8];
  multiply(8, c, a, a);
#pragma accel
  for (int i = 0; i < 2; i++)
    puts("text");
}
