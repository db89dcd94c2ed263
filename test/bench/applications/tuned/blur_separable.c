// Separable blur with both passes fused through a ring of rows in the cache, all in 16-bit lanes.
// The scratch image is not used. Integers only, so the result is exact.

#include "../timing.h"

#include <inttypes.h>
#include <omp.h>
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

#define TAPS(a, b, c, d, e, f, g)                                              \
  (uint16_t)(taps[0] * ((a) + (g)) + taps[1] * ((b) + (f)) +                   \
             taps[2] * ((c) + (e)) + taps[3] * (d))

static void along(const image *im, int y, uint16_t *restrict out) {
  const uint8_t *p =
      im->pixels + (size_t)clamp(y, 0, im->height - 1) * im->stride;
  int width = im->width;
  for (long x = RADIUS; x < width - RADIUS; x++)
    out[x] =
        TAPS(p[x - 3], p[x - 2], p[x - 1], p[x], p[x + 1], p[x + 2], p[x + 3]);
  for (int e = 0; e < 2 * RADIUS; e++) {
    int x = clamp(e < RADIUS ? e : width - 2 * RADIUS + e, 0, width - 1),
        sum = 0;
    for (int d = -RADIUS; d <= RADIUS; d++)
      sum += taps[d + RADIUS] * p[clamp(x + d, 0, width - 1)];
    out[x] = (uint16_t)sum;
  }
}

// The sum needs 20 bits: its high part comes from the rows' high bits, and the rest wraps around.
static void across(int width, uint16_t *const r[7], uint8_t *restrict out) {
  const uint16_t *r0 = r[0], *r1 = r[1], *r2 = r[2], *r3 = r[3], *r4 = r[4],
                 *r5 = r[5], *r6 = r[6];
  for (long x = 0; x < width; x++) {
    uint16_t a = r0[x] + r6[x], b = r1[x] + r5[x], c = r2[x] + r4[x], d = r3[x];
    uint16_t high = TAPS(a >> 6, b >> 6, c >> 6, d >> 6, 0, 0, 0);
    uint16_t low = TAPS(a, b, c, d, 0, 0, 0) - (high << 6);
    out[x] = (uint8_t)((uint16_t)(high + (low >> 6) + 32) >> 6);
  }
}

static void blur(image *im, uint16_t *tmp) {
  (void)tmp;
#pragma omp parallel
  {
    int t = omp_get_thread_num(), threads = omp_get_num_threads();
    int lo = im->height * t / threads, hi = im->height * (t + 1) / threads;
    size_t pitch = (im->width + 63) / 32 * 32;
    uint16_t *ring = aligned_alloc(64, 10 * pitch * sizeof *ring), *rows[7];
    // The rows below the share are read before their owner changes them.
#define ROW(y) (ring + ((y) >= hi ? 7 + (y) - hi : ((y) + 7) % 7) * pitch)
    for (int d = 0; d < RADIUS; d++) {
      along(im, lo - RADIUS + d, ROW(lo - RADIUS + d));
      along(im, lo + d, ROW(lo + d));
      along(im, hi + d, ROW(hi + d));
    }
#pragma omp barrier
    for (int y = lo; y < hi; y++) {
      if (y + RADIUS < hi)
        along(im, y + RADIUS, ROW(y + RADIUS));
      for (int d = 0; d < 7; d++)
        rows[d] = ROW(y + d - RADIUS);
      across(im->width, rows, im->pixels + (size_t)y * im->stride);
    }
    free(ring);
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
