// Each of isl's operations is so slow here that their count alone would let the
// analysis run for minutes. Its multiplications end it.
//
// RUN: %accel-cc -O1 -Rpass-missed=accel -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: remark: this region cannot be tiled or reordered: it is too complex to analyse within the budget

void scatter(int n, int m, unsigned *p) {
#pragma accel
  for (int i = m; i >= 1; i -= 7)
    if (((2 * i + n + 300) / 2 + 200) % 4 != 1)
      p[(300 - 2 * i) % 3] = p[(i + 298) / 3 - 100] * 3 + i;
}
