// Flat and typed arrays, structs, and subscripts that are not plainly affine.
// RUN: %compare -O1

#include "Inputs/cases.h"

#include <complex.h>
#include <string.h>

static int volume(size_t nz, size_t ny, size_t nx, int *a, const int *b) {
#pragma accel
  for (size_t z = 0; z < nz; z++)
    for (size_t y = 0; y < ny; y++) {
      int *row = a + (z * ny + y) * nx;
      for (size_t x = 0; x < nx; x++)
        row[nx - 1 - x] = b[(x * ny + y) * nz + z] + b[z * nx + x];
    }
  return 0;
}

static int diagonal(int n, int offset, int *a) {
#pragma accel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      a[offset + i * n + j] = j;
    a[offset + i * n + i] = -1;
    a[offset + i * n + n - 1] += 100;
  }
  return 0;
}

static int borders(int h, int w, int *a, const int *b) {
#pragma accel
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int left = x - 1, up = (y + h - 1) % h;
      if (left < 0)
        left = 0;
      a[y * w + x] = b[up * w + left] + b[y * w + (x + 1) % w] + b[abs(x - 3)];
    }
  return 0;
}

static int unsigned_test(int h, int w, int *a, const int *b) {
#pragma accel
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int d = -1; d <= 1; d++)
        if ((unsigned)(x + d) < (unsigned)w)
          a[y * w + x + d] += b[y * w + x];
  return 0;
}

static int collapsed(int h, int w, int *a, const int *b) {
#pragma accel
  for (int k = 0; k < h * w; k++)
    a[k] = b[k % w * h + k / w];
  return 0;
}

static int packed(int n, int *a, const int *b) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      a[i * n + j] = b[i * (i + 1) / 2 + j];
  return 0;
}

static int strided(int n, int inc, double *y, const double *x) {
#pragma accel
  for (int i = 0; i < n; i++)
    y[i * inc] += 2 * x[i * (inc + 1)];
  return 0;
}

static int cast_to_rows(int n, int m, int *a) {
  int (*outer)[m] = (int (*)[m])a;
  m++;
#pragma accel
  for (int i = 0; i < n; i++) {
    int (*inner)[n] = (int (*)[n])(B + 7);
    int scratch[n];
    for (int j = 0; j < n; j++)
      scratch[j] = inner[j][i];
    for (int j = 0; j < n; j++)
      outer[i][j] = scratch[n - 1 - j];
  }
  return 0;
}

struct cell {
  short tag;
  unsigned low : 3, high : 9;
  int v[3];
  double complex z;
};

struct grid {
  int n;
  double scale;
  int table[8];
  struct cell cells[32];
};

static double fields(int n) {
  static struct grid grid = {.scale = 0.5, .table = {3, 1, 4, 1, 5, 9, 2, 6}};
  struct grid *g = &grid;
  g->n = n;
#pragma accel
  for (int i = 0; i < g->n; i++) {
    struct cell *c = &g->cells[i];
    for (int k = 0; k < 3; k++)
      c->v[k] = g->table[C[i + k]];
    c->low = i;
    c->high += c->low * 70;
    c->z = g->scale * i + I * X[i];
    __imag__ c->z *= 2;
  }
  return DIGEST(grid) % 1000003;
}

typedef struct {
  int rows, cols;
  double *data;
} matrix;

static double *at(matrix m, int i, int j) { return &m.data[i * m.cols + j]; }

static int described(matrix to, matrix from) {
#pragma accel
  for (int i = 0; i < to.rows; i++)
    for (int j = 0; j < to.cols; j++)
      *at(to, i, j) = *at(from, j, i);
  return 0;
}

static int indirect(int n, int *a, const int *b, const int *index,
                    const int declared[n]) {
  static const int order[4] = {2, 0, 3, 1};
#pragma accel
  for (int i = 0; i < n; i++) {
    int k = index[i];
    a[i] = b[Bytes[i]] + b[k & 15] + b[4 * i + order[i % 4]] + declared[C[i]] +
           "0123456"[C[i]] +
           b[index[i] < 0    ? 0
             : index[i] >= n ? n
                             : index[i]];
    if (k >= 0 && k < n)
      a[i] += b[k];
  }
  return 0;
}

static int resident(int n, int *a, const int *b, const int *index) {
#pragma accel data map(to : b[0 : 101])
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = b[index[i]];
  return 0;
}

static int optional(int n, int *a, const int *bias) {
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] += bias ? bias[i] : -1;
  return 0;
}

static int butterflies(int n, int half, int *a, const int *b) {
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = b[i ^ half] - b[i | half];
  return 0;
}

static int cleared(int l, int n, int m, int size, int *a, int *b) {
  int square[5][6];
#pragma accel
  {
    for (int k = 0; k < l * n * m; k++) {
      int twice = 2 * b[k];
      a[k] = k + twice;
    }
    memset(b, 0, size * sizeof *b);
    memset(square, 0, sizeof square);
    for (int k = 0; k < 17; k++)
      ((int *)square)[k] = k;
    for (int h = 0; h < l; h++)
      for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
          a[(h * n + i) * m + j] += square[h][1];
          b[i * m + j] += h;
        }
  }
  return 0;
}

static int unused_range(int n, unsigned m, int *a, const int *b) {
#pragma accel
  for (int i = 0; i < n; i++) {
    unsigned slot = 0;
    if (m > 0)
      slot = (unsigned)b[i] % m;
    if (slot == 0)
      a[i] = b[slot];
  }
  return 0;
}

typedef struct {
  int nx, ny;
} shape;

static int flat(shape s, int x, int y) { return y * s.nx + x; }

static int by_value(shape s, int *a) {
#pragma accel
  for (int y = 0; y < s.ny; y++)
    for (int x = 0; x < s.nx; x++)
      a[flat(s, x, y)] = x - y;
  return 0;
}

int main(void) {
  CASE(by_value((shape){7, 5}, A));
  CASE(unused_range(40, 0, A, B));
  CASE(unused_range(40, 3, A, B));
  CASE(cleared(3, 5, 7, 30, A, B));
  CASE(volume(3, 5, 7, A, B));
  CASE(diagonal(9, 100, A));
  CASE(borders(9, 11, A, B));
  CASE(borders(1, 1, A, B));
  CASE(unsigned_test(9, 11, A, B));
  CASE(collapsed(9, 11, A, B));
  CASE(packed(12, A, B));
  CASE(strided(30, 3, Y, X));
  CASE(cast_to_rows(6, 9, A));
  CASE(fields(30));
  CASE(described((matrix){5, 7, X}, (matrix){7, 5, Y}));
  CASE(indirect(50, A, B + 100, B, B + 7));
  CASE(resident(50, C, B, A));
  CASE(optional(50, A, B));
  CASE(optional(50, A, NULL));
  CASE(butterflies(64, 8, A, B));
}
