// A table still runs by diagonals when its loops also reduce its entries.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan

#include "Inputs/data.h"

// CHECK-LABEL: target
// CHECK: which run by diagonals
// CHECK: combine atomic original max i32
static int longestMatch(int m, int n, const char *a, const char *b,
                        int run[m][n]) {
  int best = 0;
#pragma accel
  for (int i = 1; i < m; i++)
    for (int j = 1; j < n; j++) {
      int up = run[i - 1][j] - 2, left = run[i][j - 1] - 2;
      int here = run[i - 1][j - 1] + (a[i] == b[j] ? 5 : -1);
      here = up > here ? up : here;
      here = left > here ? left : here;
      run[i][j] = here;
      if (here > best)
        best = here;
    }
  return best;
}

// A floating-point sum is combined in a fixed order.
// CHECK-LABEL: target
// CHECK: which run by diagonals
// CHECK: combines the totals of the blocks
static double relax(int m, int n, double u[m][n]) {
  double change = 0;
#pragma accel reduction(+ : change)
  for (int i = 1; i < m; i++)
    for (int j = 1; j < n; j++) {
      int next = (int)(u[i - 1][j] + u[i][j - 1] + u[i][j]) / 3;
      change += next - u[i][j];
      u[i][j] = next;
    }
  return change;
}

// The entries depend on the maximum so far, so the order stays.
// CHECK-LABEL: target
// CHECK-NOT: diagonals
static int feedback(int m, int n, int t[m][n]) {
  int best = 0;
#pragma accel
  for (int i = 1; i < m; i++)
    for (int j = 1; j < n; j++) {
      int here = (t[i - 1][j] + t[i][j - 1] + best) % 1000;
      t[i][j] = here;
      if (here > best)
        best = here;
    }
  return best;
}

int main(void) {
  static const int sizes[][2] = {{1, 9}, {2, 2}, {67, 201}, {130, 63}};
  for (int s = 0; s < 4; s++) {
    const int m = sizes[s][0], n = sizes[s][1];
    void *t = FILLED(int, m *n), *u = FILLED(double, m *n);
    printf("%d\n", longestMatch(m, n, FILLED(char, m), FILLED(char, n), t));
    printf("%g %d\n", relax(m, n, u), feedback(m, n, t));
    SHOW(int, t, m *n);
    SHOW(double, u, m *n);
  }
}
