// 64-bit products of counters wrap around too. Where they do, the region either
// follows that or runs as the original code.
// RUN: env ACCEL_STRICT=0 %compare -O1
// RUN: %compare -O1 -DMODEST

#include "Inputs/cases.h"

static int largeCounter(uint64_t first, uint64_t end) {
#pragma accel
  for (uint64_t i = first; i < end; i++) {
    uint64_t hash = i * 1000003 % 97;
    A[i - first] = hash;
  }
  return 0;
}

static int largeFactor(int n, unsigned seed) {
#pragma accel
  for (int i = 0; i < n; i++) {
    uint64_t hash = (seed * 1000003ULL + i) * 1000003 >> 40;
    A[i] = hash;
    if (i * (1ULL << 27) * (1ULL << 27) == 0)
      B[i] = 1;
  }
  return 0;
}

static int chosen(int n, uint64_t a, uint64_t b) {
#pragma accel
  for (int i = 0; i < n; i++) {
    uint64_t share = (i < 5 ? a : b) * 1000 / 7;
    X[i] = share;
  }
  return 0;
}

static int blocks(size_t count, size_t n) {
#pragma accel
  for (size_t b = 0; b < count; b++)
    for (size_t i = b * (1 << 21); i < (b + 1) * (1 << 21) && i < n; i++)
      A[i] += b + 1;
  return 0;
}

static int farOrigin(long n, long origin) {
#pragma accel
  for (long i = 0; i < n; i++)
    A[i] = B[(i - origin) % 7 + 7];
  return 0;
}

static int farEnd(long n, long end) {
#pragma accel
  for (long i = 0; i < n; i++)
    A[i] = (end - i) % 1000003 + (i <= end ? 1 : 2);
  return 0;
}

static int masked(size_t n, uint64_t seed) {
#pragma accel
  for (size_t i = 0; i < n; i++)
    Bytes[i] = (seed + i) & 255;
  return 0;
}

int main(void) {
  CASE(largeCounter(1000, 2000));
  CASE(largeFactor(SIZE, 4000000000u));
  CASE(chosen(100, 3, 5));
  CASE(blocks(2, SIZE));
  CASE(farOrigin(SIZE, 1L << 40));
  CASE(farEnd(SIZE, 1L << 40));
  CASE(masked(SIZE, INT64_MAX - 5));
#ifndef MODEST
  CASE(farOrigin(SIZE, (1L << 61) + 5));
  CASE(farOrigin(SIZE, (1L << 62) + 5));
  CASE(farEnd(SIZE, 1L << 55));
  CASE(farEnd(SIZE, INT64_MAX));
  CASE(largeCounter(1000000000000000, 1000000000001000));
  CASE(chosen(100, 1ULL << 60, 5));
#endif
}
