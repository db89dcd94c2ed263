// Transposes a 16-bit detector frame out of place, then its leading square in place.

#include "timing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void transpose(size_t rows, size_t cols, const uint16_t *src,
                      uint16_t *dst) {
#pragma accel
#pragma omp parallel for
  for (size_t r = 0; r < rows; r++)
    for (size_t c = 0; c < cols; c++)
      dst[c * rows + r] = src[r * cols + c];
}

static void transpose_square(size_t n, size_t ld, uint16_t *a) {
#pragma accel
#pragma omp parallel for schedule(dynamic, 32)
  for (size_t r = 0; r < n; r++)
    for (size_t c = r + 1; c < n; c++) {
      uint16_t held = a[r * ld + c];
      a[r * ld + c] = a[c * ld + r];
      a[c * ld + r] = held;
    }
}

static uint32_t random_below(uint32_t limit) {
  static uint64_t state = 115039;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 33) % limit;
}

static void report(const char *name, const uint16_t *v, size_t n) {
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
  size_t rows = at_run_time(bench ? 11000 : 613),
         cols = at_run_time(bench ? 9000 : 389);
  uint16_t *frame = malloc(rows * cols * sizeof *frame);
  uint16_t *turned = malloc(rows * cols * sizeof *turned);

  for (size_t i = 0; i < rows * cols; i++) {
    frame[i] = (uint16_t)(1 + random_below(65535));
    turned[i] = (uint16_t)~frame[i];
  }

  double start = now();
  transpose(rows, cols, frame, turned);
  transpose_square(cols, cols, frame);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("turned", turned, rows * cols);
  report("frame", frame, rows * cols);
  free(frame);
  free(turned);
  return 0;
}
