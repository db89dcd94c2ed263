// Equalises the frames of an 8-bit video: a histogram, a table built on the host, then a look-up.

#include "timing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEVELS 256

static uint32_t histogram[LEVELS];

static void equalize(uint8_t *frame, size_t count) {
  uint8_t table[LEVELS];
  uint64_t below = 0;

  memset(histogram, 0, sizeof histogram);
#pragma accel reduction(+ : histogram[0 : LEVELS])
#pragma omp parallel for reduction(+ : histogram[0 : LEVELS])
  for (size_t i = 0; i < count; i++)
    histogram[frame[i]]++;

  for (int level = 0; level < LEVELS; level++) {
    below += histogram[level];
    table[level] = (uint8_t)(below * (LEVELS - 1) / count);
  }

#pragma accel
#pragma omp parallel for simd
  for (size_t i = 0; i < count; i++)
    frame[i] = table[frame[i]];
}

static uint32_t random_below(uint32_t limit) {
  static uint64_t state = 122958;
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
  size_t count = at_run_time(bench ? 3840 * 2160 : 431 * 277);
  int frames = at_run_time(bench ? 110 : 3);
  uint8_t *video = malloc(frames * count);
  uint64_t weighted[LEVELS / 32] = {0};

  for (size_t i = 0; i < frames * count; i++) {
    uint32_t bits = random_below(1 << 16);
    video[i] = (uint8_t)(1 + (bits & 255) * (bits >> 8) / 256);
  }

  double start = now();
  for (int f = 0; f < frames; f++) {
    equalize(video + f * count, count);
    for (int level = 0; level < LEVELS; level++)
      weighted[level / 32] += (uint64_t)histogram[level] * (1 + level % 32 + f);
  }
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  for (int band = 0; band < LEVELS / 32; band++)
    printf("histogram band %d %" PRIu64 "\n", band, weighted[band]);
  report("video", video, frames * count);
  free(video);
  return 0;
}
