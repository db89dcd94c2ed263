// Heat diffusion by overlapped time tiles: all steps between two probes pass through rings of three
// rows in the cache, and only the last is streamed to memory. The order of floating-point
// operations is kept. -DDEPTH=1 -DSTRIP=4096 takes one step at a time.

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IDX(i, j) ((i) * (nx + 2) + (j))

#ifndef DEPTH
#define DEPTH 10
#endif
#ifndef STRIP
#define STRIP 512
#endif
#define HALO 16
#define PITCH (STRIP + 2 * HALO + 8)

typedef double lanes __attribute__((vector_size(64), aligned(8), may_alias));

// Stores a whole cache line without reading it first.
static inline void stream(double *to, lanes v) {
#ifdef NO_STREAMING
  *(lanes *)to = v;
#else
  typedef double line __attribute__((vector_size(64), may_alias));
  __builtin_nontemporal_store(v, (line *)to);
#endif
}

#define STEP(T, j)                                                             \
  (*(T *)(mid + j) +                                                           \
   rate * (*(T *)(up + j) + *(T *)(down + j) + *(T *)(mid + j - 1) +           \
           *(T *)(mid + j + 1) - 4.0 * *(T *)(mid + j)))

static void diffuse_strip(long nx, long ny, double rate, int depth,
                          const double *u, double *next, long left, long lo,
                          long hi, double *ring) {
  long from = left - HALO < 1 ? 1 : left - HALO;
  long to = left + STRIP + HALO > nx + 1 ? nx + 1 : left + STRIP + HALO;
  // Rows are addressed from the column `from`. Wrong values creep in from the ends, one a step.
#define SLOT(s, i) (ring + 8 + (3 * ((s) - 1) + (i) % 3) * PITCH)
#define ROW(s, i)                                                              \
  ((s) == 0 || (i) < 1 || (i) > ny ? u + IDX(i, from) : SLOT(s, i))
  for (long front = lo - depth + 1; front < hi + depth - 1; front++)
    for (int s = 1; s <= depth; s++) {
      long i = front - s + 1, j = 0, width = to - from;
      if (i < 1 || i > ny || i < lo - (depth - s))
        continue;
      for (long c = 8 * (s - 1); c < width + 8 && front + 3 <= ny;
           c += 8 * depth)
        __builtin_prefetch(u + IDX(front + 3, from + c), 0, 2);
      const double *up = ROW(s - 1, i - 1), *mid = ROW(s - 1, i),
                   *down = ROW(s - 1, i + 1);
      if (s < depth) {
        double *out = SLOT(s, i);
        for (; j + 8 <= width; j += 8)
          *(lanes *)(out + j) = STEP(lanes, j);
        for (; j < width; j++)
          out[j] = STEP(double, j);
        out[-1] = mid[-1];
        out[width] = mid[width];
        continue;
      }
      // Strips meet at the ends of cache lines.
      double *out = next + IDX(i, from);
      long start = left - from -
                   (long)((uintptr_t)(next + IDX(i, left)) % 64 / sizeof *out);
      long end = left + STRIP > nx ? width : start + STRIP;
      for (; start < 0 && j < start + 8 && j < end; j++)
        out[j] = STEP(double, j);
      for (j = start < 0 ? j : start; j + 8 <= end; j += 8)
        stream(out + j, STEP(lanes, j));
      for (; j < end; j++)
        out[j] = STEP(double, j);
    }
}

static void diffuse(int nx, int ny, double rate, int depth, const double *u,
                    double *next) {
#pragma omp parallel
  {
    long t = omp_get_thread_num(), threads = omp_get_num_threads();
    _Alignas(64) double ring[3 * DEPTH * PITCH + 8] = {0};
    for (long left = 1; left <= nx; left += STRIP)
      diffuse_strip(nx, ny, rate, depth, u, next, left, 1 + ny * t / threads,
                    1 + ny * (t + 1) / threads, ring);
    atomic_thread_fence(memory_order_seq_cst);
  }
}

static double uniform(double lo, double hi) {
  static uint64_t state = 67525;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return lo + (hi - lo) * ((state >> 40) + 0.5) / (1 << 24);
}

static void report(const char *name, const double *v, size_t n) {
  for (size_t slice = 0; slice < 5; slice++) {
    double sum1 = 0, sum2 = 0;
    for (size_t i = slice; i < n; i += 5) {
      sum1 += fabs(v[i]) * (100 + i % 1009);
      sum2 += (2 * fabs(v[i]) + v[i]) * (20 + i * 37 % 127);
    }
    printf("%s sums %.17g %.17g\n", name, sum1, sum2);
  }
  printf("%s samples %.17g %.17g %.17g\n", name, v[n / 7], v[n / 2], v[n - 1]);
}

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  int nx = at_run_time(bench ? 3000 : 213),
      ny = at_run_time(bench ? 2500 : 167);
  int steps = at_run_time(bench ? 101 : 25);
  size_t cells = (size_t)(nx + 2) * (ny + 2);
  double *u = malloc(cells * sizeof *u), *next = malloc(cells * sizeof *next);
  int probe = IDX(ny / 3, nx / 2);

  for (size_t c = 0; c < cells; c++)
    u[c] = next[c] = uniform(10.0, 90.0);

  double start = now();
  for (int step = 0; step < steps;) {
    int depth = 10 - step % 10;
    depth = depth < DEPTH ? depth : DEPTH;
    depth = depth < steps - step ? depth : steps - step;
    diffuse(nx, ny, 0.2, depth, u, next);
    step += depth;
    double *old = u;
    u = next;
    next = old;
    if (step % 10 == 0) {
      printf("step %d probe %.17g\n", step, u[probe]);
    }
  }
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("u", u, cells);
  free(u);
  free(next);
  return 0;
}
