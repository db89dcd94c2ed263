// Separable seven-tap binomial blur of an 8-bit image in place, with clamped borders.

#include "timing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RADIUS 3

typedef struct {
  int width, height, stride;
  uint8_t *pixels;
} image;

static const int taps[2 * RADIUS + 1] = {1, 6, 15, 20, 15, 6, 1};

static inline int clamp(int v, int lo, int hi) {
  return v < lo ? lo : v > hi ? hi : v;
}

static void blur(image *im, uint16_t *tmp) {
#pragma accel
  {
#pragma omp parallel for
    for (int y = 0; y < im->height; y++)
#pragma omp simd
      for (int x = 0; x < im->width; x++) {
        int sum = 0;
        for (int d = -RADIUS; d <= RADIUS; d++)
          sum += taps[d + RADIUS] *
                 im->pixels[y * im->stride + clamp(x + d, 0, im->width - 1)];
        tmp[y * im->width + x] = (uint16_t)sum;
      }
#pragma omp parallel for
    for (int y = 0; y < im->height; y++)
#pragma omp simd
      for (int x = 0; x < im->width; x++) {
        int sum = 0;
        for (int d = -RADIUS; d <= RADIUS; d++)
          sum += taps[d + RADIUS] *
                 tmp[clamp(y + d, 0, im->height - 1) * im->width + x];
        im->pixels[y * im->stride + x] = (uint8_t)((sum + 2048) >> 12);
      }
  }
}

static uint32_t random_below(uint32_t limit) {
  static uint64_t state = 99201;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 33) % limit;
}

static void report(const char *name, const uint8_t *v, size_t n) {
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
  image im = {.width = at_run_time(bench ? 7680 : 333),
              .height = at_run_time(bench ? 4320 : 211)};
  int passes = at_run_time(bench ? 6 : 2);
  im.stride = im.width + 7;
  size_t bytes = (size_t)im.stride * im.height;
  im.pixels = malloc(bytes);
  uint16_t *tmp = malloc(sizeof *tmp * im.width * im.height);

  for (size_t i = 0; i < bytes; i++)
    im.pixels[i] = (uint8_t)(1 + i % im.stride % 97 + random_below(158));

  double start = now();
  for (int pass = 0; pass < passes; pass++)
    blur(&im, tmp);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("pixels", im.pixels, bytes);
  free(im.pixels);
  free(tmp);
  return 0;
}
