// Warps share the loops whose bounds are data, if their iterations allow it.
// RUN: %compare -O1
// RUN: FileCheck %s < %t.plan
// RUN: %compare -O1 --accel-tune=gpu.very-few-iterations=0 \
// RUN:   --accel-tune=gpu.shared-row=0

#include "Inputs/data.h"

#include <limits.h>

enum { ROWS = 21, SIDE = 40, MOST = ROWS * 700 };

// CHECK-LABEL: target
// CHECK: summary r in tiles of 1; 256 threads share each iteration's
// CHECK: summary r in tiles of 4; 32 threads share each iteration's
static void sparse(int rows, const int *begin, const int *where, const float *w,
                   float *y) {
#pragma accel map(to : where[0 : begin[rows]], w[0 : MOST])
  for (int r = 0; r < rows; r++) {
    float sum = 1;
#pragma accel loop reduction(+ : sum)
    for (int e = begin[r]; e < begin[r + 1]; e++)
      sum += w[e] * w[where[e]];
    y[r] = sum;
  }
}

// Without the clause, the sum keeps its order.
// CHECK-LABEL: target
// CHECK-NOT: threads share
static void ordered(int rows, const int *begin, const float *w, float *y) {
#pragma accel map(to : w[0 : MOST])
  for (int r = 0; r < rows; r++)
    for (int e = begin[r]; e < begin[r + 1]; e++)
      y[r] += w[e] / 3;
}

// Variables that are declared early, and a sum over all rows.
// CHECK-LABEL: target
// CHECK: summary r, warps in tiles of 1×4; 32 threads share
static long total(int rows, const int *begin, const int *w) {
  long sum = 0;
  int r, e, term;
#pragma accel map(to : w[0 : MOST])
  for (r = 0; r < rows; r++)
    for (e = begin[r]; e <= begin[r + 1] - 1; e++) {
      term = w[e] * e;
      if (term % 3 == 0)
        continue;
      sum += term;
    }
  return sum;
}

static float grids[ROWS][SIDE][SIDE][2];

// CHECK-LABEL: target
// CHECK: summary b, warps in tiles of 1×4; 32 threads share
static void blocks(int count, const int *rows, const int *columns) {
#pragma accel
  for (int b = 0; b < count; b++) {
    const int height = rows[b] * 6;
    for (int j = 0; j < height; j++)
      for (int i = columns[b]; i < SIDE - columns[b]; i++) {
        grids[b][j][i][0] += i + j;
        grids[b][j][i][1] = grids[b][j][i][0] * b;
      }
  }
}

// Only the inner loop is shared, so each element's sum keeps its order.
// CHECK-LABEL: target
// CHECK: threads share
static void timesMatrix(int rows, const int *begin, const float *w,
                        float c[rows][SIDE]) {
#pragma accel map(to : w[0 : MOST])
  for (int r = 0; r < rows; r++)
    for (int e = begin[r]; e < begin[r + 1]; e++)
      for (int k = 0; k < SIDE; k++)
        c[r][k] += w[e] / (k + 1);
}

// The counter must not overflow, nor compare in the wrong type.
// CHECK-LABEL: target
// CHECK: threads share
static void extremes(int rows, const int *lengths, unsigned *y) {
#pragma accel
  for (int r = 0; r < rows; r++) {
    for (int e = INT_MAX - lengths[r]; e < INT_MAX; e++)
      y[r] += e;
    for (int e = lengths[r] - 3; e < (unsigned)lengths[r] * 9; e++)
      y[r] += e;
  }
}

// Each of these loops carries something from one iteration to the next.
// CHECK-LABEL: target
// CHECK-NOT: threads share
static void carried(int rows, const int *lengths, int *last) {
  int e, before;
#pragma accel
  for (int r = 0; r < rows; r++) {
    for (int i = 1; i < lengths[r] * 6; i++)
      grids[r][0][i][0] += grids[r][0][i - 1][0];
    for (int i = 0, next = 0; i < lengths[r] * 6; i++)
      grids[r][1][i][0] = next += i;
    for (e = 0, before = 0; e < lengths[r] * 6; e++) {
      grids[r][2][e][0] = before;
      before = grids[r][2][e][1];
    }
    for (int i = 0; i < lengths[r] * 6; i++)
      grids[r][3][i / 2][0] += i;
    for (int i = 0; i < lengths[r] * 6; i++) {
      if (grids[r][4][i][0] > 20)
        break;
      grids[r][4][i][1] = i;
    }
    for (int i = 0; i < lengths[r] * 6; i++)
      last[r] = i;
    for (int i = 0; i < grids[r][5][0][0] + 30 && i < SIDE; i++)
      grids[r][5][i][0] = -i;
  }
}

int main(int argc, char **argv) {
  const int rows = ROWS - 1 + argc;
  for (int longest = 1; longest <= 700; longest += 233) {
    int *begin = FILLED(int, ROWS + 1);
    for (int r = 0; r < rows; r++)
      begin[r + 1] =
          begin[r] + (r % 5 ? longest - nextRandom() % longest / 4 : 0);
    float *y = FILLED(float, ROWS *SIDE), *w = FILLED(float, MOST);
    sparse(rows, begin, FILLED(int, MOST), w, y);
    ordered(rows, begin, w, y);
    timesMatrix(rows, begin, w, (void *)y);
    SHOW(float, y, ROWS *SIDE);
    printf("%ld\n", total(rows, begin, FILLED(int, MOST)));
  }
  int *lengths = FILLED(int, ROWS), *last = FILLED(int, ROWS);
  blocks(rows, lengths, FILLED(int, ROWS));
  carried(rows, lengths, last);
  extremes(rows, lengths, (unsigned *)last);
  SHOW(int, last, ROWS);
  show("grids", grids, sizeof grids);
}
