// Transposes by blocks that are read and written in long runs and turned in the cache, 32 by 32,
// with shuffles. The result is exact.

#include "../timing.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint16_t lanes __attribute__((vector_size(64), aligned(2), may_alias));

#ifndef BLOCK
#define BLOCK 256
#endif
#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define ZIP4(i) i, i + 32, i + 1, i + 33, i + 2, i + 34, i + 3, i + 35
#define ZIP(a, b, i)                                                           \
  __builtin_shufflevector(a, b, ZIP4(i), ZIP4(i + 4), ZIP4(i + 8), ZIP4(i + 12))

typedef struct {
  _Alignas(64) uint16_t at[BLOCK][BLOCK + 32];
} block;

// Five perfect shuffles of 32 vectors transpose them.
static inline void turn(const uint16_t *from, size_t ld, uint16_t *to) {
  lanes v[32], w[32];
  for (int i = 0; i < 32; i++)
    v[i] = *(const lanes *)(from + i * ld);
#pragma unroll
  for (int round = 0; round < 5; round++) {
#pragma unroll
    for (int i = 0; i < 16; i++) {
      w[2 * i] = ZIP(v[i], v[i + 16], 0);
      w[2 * i + 1] = ZIP(v[i], v[i + 16], 16);
    }
    memcpy(v, w, sizeof v);
  }
  for (int i = 0; i < 32; i++)
    *(lanes *)(to + i * (BLOCK + 32)) = v[i];
}

static inline void fetch(const uint16_t *row, size_t count) {
  for (size_t c = 0; c < count + 31; c += 32)
    __builtin_prefetch(row + c);
}

static void read_turned(const uint16_t *from, size_t ld, size_t rows,
                        size_t cols, block *b) {
  for (size_t r = 0; r < rows; r += 32)
    for (size_t c = 0; c < cols; c += 32) {
      for (size_t i = 0; i < 32 * 32 / BLOCK; i++)
        fetch(from + LEAST(r + 32 + c * 32 / BLOCK + i, rows - 1) * ld, cols);
      if (r + 32 <= rows && c + 32 <= cols)
        turn(from + r * ld + c, ld, &b->at[c][r]);
      else
        for (size_t i = r; i < LEAST(r + 32, rows); i++)
          for (size_t j = c; j < LEAST(c + 32, cols); j++)
            b->at[j][i] = from[i * ld + j];
    }
}

static void write_block(const block *b, size_t rows, size_t cols, uint16_t *to,
                        size_t ld) {
  for (size_t r = 0; r < rows; r++) {
    fetch(to + LEAST(r + 6, rows - 1) * ld, cols);
    if (cols == BLOCK)
      for (size_t c = 0; c < BLOCK; c += 32)
        *(lanes *)(to + r * ld + c) = *(const lanes *)&b->at[r][c];
    else
      memcpy(to + r * ld, b->at[r], cols * sizeof *to);
  }
}

static void transpose(size_t rows, size_t cols, const uint16_t *src,
                      uint16_t *dst) {
#pragma omp parallel for schedule(dynamic)
  for (size_t r = 0; r < rows; r += BLOCK)
    for (size_t c = 0; c < cols; c += BLOCK) {
      size_t height = LEAST(BLOCK, rows - r), width = LEAST(BLOCK, cols - c);
      block b;
      read_turned(src + r * cols + c, cols, height, width, &b);
      write_block(&b, width, height, dst + c * rows + r, rows);
    }
}

static void transpose_square(size_t n, size_t ld, uint16_t *a) {
#pragma omp parallel for schedule(dynamic)
  for (size_t r = 0; r < n; r += BLOCK)
    for (size_t c = r; c < n; c += BLOCK) {
      size_t height = LEAST(BLOCK, n - r), width = LEAST(BLOCK, n - c);
      block upper, lower;
      read_turned(a + r * ld + c, ld, height, width, &upper);
      read_turned(a + c * ld + r, ld, width, height, &lower);
      write_block(&upper, width, height, a + c * ld + r, ld);
      write_block(&lower, height, width, a + r * ld + c, ld);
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
