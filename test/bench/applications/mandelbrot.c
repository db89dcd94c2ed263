// Escape-time image of the Mandelbrot set, whose counts need every rounding to match.
// flags: -ffp-contract=off

#include "timing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct view {
  double left, top, pixel;
  int width, height, max_iterations;
};

static void render(struct view v, int *counts) {
#pragma accel
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < v.height; row++)
#pragma omp simd
    for (int col = 0; col < v.width; col++) {
      double cr = v.left + col * v.pixel, ci = v.top - row * v.pixel;
      double zr = 0.0, zi = 0.0;
      int n = 0;
      while (n < v.max_iterations && zr * zr + zi * zi <= 4.0) {
        double real = zr * zr - zi * zi + cr;
        zi = 2.0 * zr * zi + ci;
        zr = real;
        n++;
      }
      counts[row * v.width + col] = n;
    }
}

static void report(const char *name, const int *v, size_t n) {
  uint64_t sum = 0, hash = 0;
  for (size_t i = 0; i < n; i++) {
    sum += (uint64_t)v[i] * (1 + i % 1009);
    hash = (hash + (uint64_t)v[i] + 1) * 0x9e3779b97f4a7c15u;
  }
  printf("%s sums %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", name, sum, hash >> 40,
         hash & 0xffffff);
  printf("%s samples %ld %ld %ld\n", name, (long)v[n / 7], (long)v[n / 2],
         (long)v[n - 1]);
}

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  struct view v = {.left = -2.05, .top = 1.07};
  v.width = at_run_time(bench ? 2000 : 251);
  v.height = at_run_time(bench ? 1500 : 187);
  v.max_iterations = at_run_time(bench ? 270 : 150);
  v.pixel = 2.7 / v.width;
  size_t pixels = (size_t)v.width * v.height;
  int *counts = malloc(pixels * sizeof *counts);

  double start = now();
  render(v, counts);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("counts", counts, pixels);
  free(counts);
  return 0;
}
