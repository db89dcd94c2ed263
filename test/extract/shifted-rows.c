// Strides that are products, or that only the distance between two accesses
// shows, and footprints that end where a stepped loop does.
// RUN: %compare -O1
// RUN: not grep 'keeps its order' %t.messages
//
// Where rows do overlap, the original code runs.
// RUN: env ACCEL_STRICT=0 %compare -O1 -- overlapping

#include "Inputs/cases.h"

int copyRow(int length, int width, int to, int from, double *grid) {
#pragma accel
  for (int x = 0; x < length; x++)
    grid[to * width + x] = grid[from * width + x] + 1;
  return 0;
}

int halves(int tokens, int width, int heads, int size, double *rows) {
  int pitch = 2 * width;
#pragma accel
  for (int t = 0; t < tokens; t++)
    for (int h = 0; h < heads; h++) {
      double *left = rows + t * pitch + h * size, *right = left + width;
      for (int i = 0; i < size; i++) {
        left[i] += h * right[i];
        right[i] *= 0.5;
      }
    }
  return 0;
}

int namedProduct(int tokens, int channels, int heads, int size, double *rows) {
#pragma accel
  for (int t = 0; t < tokens; t++)
    for (int h = 0; h < heads; h++)
      for (int i = 0; i < size; i++)
        rows[t * channels + h * size + i] += rows[(t * heads + h) * size + i];
  return 0;
}

int blocked(int n, int width, const double *x, double *y) {
#pragma accel
  for (int first = 0; first < n; first += 4)
    for (int k = 0; k < 4; k++)
      for (int i = 0; i < width; i++)
        y[(first + k) * width + i] = 2 * x[(first + k) * width + i];
  return 0;
}

int stepped(int n, const double *x, double *y) {
#pragma accel
  for (int i = 0; i < n; i += 8)
    y[i] = x[i] + x[i + 1];
  return 0;
}

int main(int argc, char **argv) {
  CASE(copyRow(300, 300, 5, 2, X));
  CASE(copyRow(290, 300, 1, 1, X));
  CASE(halves(9, 24, 4, 6, X));
  CASE(namedProduct(9, 24, 4, 6, X));
  CASE(blocked(12, 19, X, X + 12 * 19));
  CASE(blocked(9, 19, X + 12 * 19, X));
  CASE(stepped(96, X, X + 90));
  if (argc == 1)
    return 0;
  CASE(copyRow(300, 7, 5, 2, X));
  CASE(copyRow(300, -7, 2, 5, X + 100));
  CASE(halves(9, 20, 4, 6, X));
  CASE(halves(9, 0, 4, 6, X));
  CASE(namedProduct(9, 25, 4, 6, X));
  CASE(blocked(9, 19, X, X + 11 * 19));
  CASE(stepped(97, X, X + 88));
}
