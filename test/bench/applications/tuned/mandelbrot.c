// Mandelbrot counts on four vectors of pixels at once, which test for their common end every fourth
// iteration; rows are dealt out as threads come free. The order of floating-point operations is
// kept.
// flags: -ffp-contract=off

#include "../timing.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct view {
  double left, top, pixel;
  int width, height, max_iterations;
};

#pragma STDC FP_CONTRACT OFF
#define GROUPS 4
typedef double lanes __attribute__((vector_size(64)));
typedef int64_t numbers __attribute__((vector_size(64)));

// A point that has left the circle does not come back, so it needs no mask.
static void render(struct view v, int *counts) {
#pragma omp parallel for schedule(dynamic, 8)
  for (int row = 0; row < v.height; row++)
    for (int left = 0; left < v.width; left += 8 * GROUPS) {
      lanes cr[GROUPS], zr[GROUPS] = {{0}}, zi[GROUPS] = {{0}};
      numbers n[GROUPS] = {{0}};
      double ci = v.top - row * v.pixel;
      for (int g = 0; g < GROUPS; g++)
        cr[g] = v.left +
                ((lanes){0, 1, 2, 3, 4, 5, 6, 7} + (double)(left + 8 * g)) *
                    v.pixel;
      for (int done = 0; done < v.max_iterations; done += 4) {
#pragma unroll
        for (int step = 0; step < 4 * GROUPS; step++) {
          int g = step % GROUPS;
          lanes rr = zr[g] * zr[g], ii = zi[g] * zi[g];
          n[g] -= rr + ii <= 4.0;
          zi[g] = __builtin_elementwise_fma(zr[g] * zi[g], (lanes){0} + 2.0,
                                            (lanes){0} + ci);
          zr[g] = rr - ii + cr[g];
        }
        numbers most = n[0];
        for (int g = 1; g < GROUPS; g++)
          most = __builtin_elementwise_max(most, n[g]);
        if (!__builtin_reduce_or(most == done + 4))
          break;
      }
      int found[8 * GROUPS];
      for (int l = 0; l < 8 * GROUPS; l++)
        found[l] = n[l / 8][l % 8] < v.max_iterations ? (int)n[l / 8][l % 8]
                                                      : v.max_iterations;
      memcpy(counts + (size_t)row * v.width + left, found,
             (v.width - left < 8 * GROUPS ? v.width - left : 8 * GROUPS) *
                 sizeof *found);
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
