// Convolves a float image with an asymmetric 7x7 point-spread function, skipping taps off the edge.
// tolerance: 1e-5

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HALF 3
#define SIDE (2 * HALF + 1)

static float psf[SIDE][SIDE];

static void convolve(int width, int height, const float *in, float *out) {
#pragma accel
#pragma omp parallel for
  for (int y = 0; y < height; y++)
#pragma omp simd
    for (int x = 0; x < width; x++) {
      float sum = 0.0f;
      for (int dy = -HALF; dy <= HALF; dy++)
        for (int dx = -HALF; dx <= HALF; dx++) {
          int sy = y - dy, sx = x - dx;
          if (sy < 0 || sy >= height || sx < 0 || sx >= width)
            continue;
          sum += psf[dy + HALF][dx + HALF] * in[sy * width + sx];
        }
      out[y * width + x] = sum;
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
