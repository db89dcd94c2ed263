// A 7x7 convolution in register tiles of 4 rows by 4 vectors that share each load, with huge pages
// for the fresh output. The order of floating-point operations is kept.
// tolerance: 1e-5

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HALF 3
#define SIDE (2 * HALF + 1)

static float psf[SIDE][SIDE];

typedef float lanes __attribute__((vector_size(64), aligned(4), may_alias));

// Spares memory that has not been touched yet most of its page faults.
static void prefer_huge_pages(void *p, size_t bytes) {
#ifndef NO_HUGE_PAGES
  uintptr_t begin = ((uintptr_t)p + 4095) & -4096,
            end = ((uintptr_t)p + bytes) & -4096;
  if (begin < end)
    madvise((void *)begin, end - begin, MADV_HUGEPAGE);
#endif
}

#define ROWS 4
#define VECTORS 4
#define SPAN (16 * VECTORS)

static void plain(int width, int height, const float *in, float *out, int y,
                  int from, int to) {
  float *restrict row = out + (size_t)y * width;
  memset(row + from, 0, (to - from) * sizeof *row);
  for (int dy = -HALF; dy <= HALF; dy++)
    for (int dx = -HALF; dx <= HALF && y - dy >= 0 && y - dy < height; dx++) {
      int end = to < width + dx ? to : width + dx;
      for (int x = from > dx ? from : dx; x < end; x++)
        row[x] +=
            psf[dy + HALF][dx + HALF] * in[(size_t)(y - dy) * width + x - dx];
    }
}

static inline void tile(long width, const float *in, float *out) {
  lanes sum[ROWS][VECTORS] = {{{0}}};
#pragma unroll
  for (int sy = ROWS - 1 + HALF; sy >= -HALF; sy--)
#pragma nounroll
    for (int dx = -HALF; dx <= HALF; dx++)
#pragma unroll
      for (int r = 0; r < ROWS; r++)
        for (int v = 0; v < VECTORS && abs(r - sy) <= HALF; v++)
          sum[r][v] += psf[r - sy + HALF][dx + HALF] *
                       *(const lanes *)(in + sy * width + 16 * v - dx);
  for (int r = 0; r < ROWS; r++)
    for (int v = 0; v < VECTORS; v++) {
      __builtin_prefetch(in + (r + HALF) * width + 3 * SPAN + 16 * v);
      __builtin_prefetch(out + r * width + 3 * SPAN + 16 * v, 1);
      *(lanes *)(out + r * width + 16 * v) = sum[r][v];
    }
}

static void convolve(int width, int height, const float *in, float *out) {
  prefer_huge_pages(out, sizeof *out * width * height);
#pragma omp parallel for
  for (int top = 0; top < height; top += ROWS) {
    int inside =
        top >= HALF && top + ROWS + HALF <= height && width >= SPAN + 2 * HALF;
    for (int x = HALF; inside && x < width - HALF; x += SPAN) {
      size_t at = (size_t)top * width +
                  (x + SPAN <= width - HALF ? x : width - HALF - SPAN);
      tile(width, in + at, out + at);
    }
    for (int y = top; y < top + ROWS && y < height; y++) {
      plain(width, height, in, out, y, 0, inside ? HALF : width);
      if (inside)
        plain(width, height, in, out, y, width - HALF, width);
    }
  }
}

static double uniform(double lo, double hi) {
  static uint64_t state = 107120;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return lo + (hi - lo) * ((state >> 40) + 0.5) / (1 << 24);
}

static void report(const char *name, const float *v, size_t n) {
  for (size_t slice = 0; slice < 31; slice++) {
    double sum1 = 0, sum2 = 0;
    for (size_t i = slice; i < n; i += 31) {
      sum1 += fabs(v[i]) * (100 + i % 1009);
      sum2 += (2 * fabs(v[i]) + v[i]) * (20 + i * 37 % 127);
    }
    printf("%s sums %.17g %.17g\n", name, sum1, sum2);
  }
  printf("%s samples %.17g %.17g %.17g\n", name, v[n / 7], v[n / 2], v[n - 1]);
}

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  int width = at_run_time(bench ? 6000 : 227),
      height = at_run_time(bench ? 4200 : 141);
  size_t count = (size_t)width * height;
  float *in = malloc(count * sizeof *in), *out = malloc(count * sizeof *out);

  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      psf[i][j] =
          (float)(uniform(0.1, 0.3) / (1 + abs(i - HALF) + abs(j - HALF)));
  for (size_t i = 0; i < count; i++)
    in[i] = (float)uniform(1.0, 255.0);

  double start = now();
  convolve(width, height, in, out);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("out", out, count);
  free(in);
  free(out);
  return 0;
}
