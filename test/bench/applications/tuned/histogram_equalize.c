// Histogram equalisation with several private histograms for each thread, fed from 8-byte loads,
// and the 256-byte table held in registers and read by byte shuffles. Integers only, so the result
// is exact.

#include "../timing.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEVELS 256

static uint32_t histogram[LEVELS];

#ifdef __AVX512VBMI__
#include <immintrin.h>
#endif

#ifndef COPIES
#define COPIES 8
#endif

static void count_levels(const uint8_t *p, size_t n, uint32_t *total) {
  uint32_t copy[COPIES][LEVELS + 8] = {{0}};
  size_t i = 0;
  for (; i + 64 <= n; i += 64) {
    __builtin_prefetch(p + i + 2048);
#pragma unroll
    for (int k = 0; k < 64; k += 8) {
      uint64_t word;
      memcpy(&word, p + i + k, sizeof word);
#pragma unroll
      for (int c = 0; c < 8; c++)
        copy[(k + c) % COPIES][word >> 8 * c & 255]++;
    }
  }
  for (; i < n; i++)
    total[p[i]]++;
  for (int c = 0; c < COPIES; c++)
    for (int level = 0; level < LEVELS; level++)
      total[level] += copy[c][level];
}

static void look_up(uint8_t *p, size_t n, const uint8_t *table) {
  size_t i = 0;
#if defined(__AVX512VBMI__) && !defined(NO_SHUFFLES)
  __m512i quarter[4];
  memcpy(quarter, table, sizeof quarter);
  for (; i + 64 <= n; i += 64) {
    __m512i v = _mm512_loadu_si512(p + i);
    __m512i low = _mm512_permutex2var_epi8(quarter[0], v, quarter[1]);
    __m512i high = _mm512_permutex2var_epi8(quarter[2], v, quarter[3]);
    _mm512_storeu_si512(
        p + i, _mm512_mask_blend_epi8(_mm512_movepi8_mask(v), low, high));
  }
#endif
  for (; i < n; i++)
    p[i] = table[p[i]];
}

static void equalize(uint8_t *frame, size_t count) {
  memset(histogram, 0, sizeof histogram);
#pragma omp parallel
  {
    size_t t = omp_get_thread_num(), threads = omp_get_num_threads();
    size_t lo = count * t / threads, n = count * (t + 1) / threads - lo;
    uint32_t own[LEVELS] = {0};
    uint8_t table[LEVELS];
    uint64_t below = 0;

    count_levels(frame + lo, n, own);
#pragma omp critical
    for (int level = 0; level < LEVELS; level++)
      histogram[level] += own[level];
#pragma omp barrier
    for (int level = 0; level < LEVELS; level++) {
      below += histogram[level];
      table[level] = (uint8_t)(below * (LEVELS - 1) / count);
    }
    look_up(frame + lo, n, table);
  }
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
