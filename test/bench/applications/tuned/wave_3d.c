// Acoustic waves by skewed time tiles: a strip of rows takes several steps as a wavefront moves
// through the planes, and threads are pipelined over strips. The order of floating-point operations
// is kept.
// tolerance: 1e-5

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct grid {
  int nx, ny, nz;
  float dt;
  float *pressure, *rate, *speed;
};

#define AT(x, y, z) (((size_t)(z) * g->ny + (y)) * g->nx + (x))

#ifndef DEPTH
#define DEPTH 5
#endif
#ifndef STRIP
#define STRIP 64
#endif
#ifndef AHEAD
#define AHEAD 2
#endif

typedef float lanes __attribute__((vector_size(64), aligned(4), may_alias));

typedef struct {
  _Alignas(64) atomic_long value;
} counter;

static inline void wait_for(counter *c, long least) {
  for (int spins = 0;
       atomic_load_explicit(&c->value, memory_order_acquire) < least; spins++)
    if (spins > 20000)
      sched_yield();
}

static inline void publish(counter *c, long value) {
  atomic_store_explicit(&c->value, value, memory_order_release);
}

#define P(T, offset) (*(const T *)(p + x + (offset)))
#define RING(T, d)                                                             \
  (P(T, -d) + P(T, d) + P(T, -d * row) + P(T, d * row) + P(T, -d * plane) +    \
   P(T, d * plane))
#define ACCELERATE(T)                                                          \
  do {                                                                         \
    T laplacian = (16.0f * RING(T, 1) - RING(T, 2) - 90.0f * P(T, 0)) / 12.0f; \
    *(T *)(rate + x) +=                                                        \
        dt * *(const T *)(speed + x) * *(const T *)(speed + x) * laplacian;    \
  } while (0)

static inline void half_step(const struct grid *g, int second, int y, int z) {
  long row = g->nx, plane = row * g->ny, x = 2;
  float *p = g->pressure + AT(0, y, z), *rate = g->rate + AT(0, y, z),
        dt = g->dt;
  const float *speed = g->speed + AT(0, y, z);
  if (second) {
    for (; x + 16 <= row - 2; x += 16)
      *(lanes *)(p + x) += dt * *(lanes *)(rate + x);
    for (; x < row - 2; x++)
      p[x] += dt * rate[x];
  } else {
    for (; x + 16 <= row - 2; x += 16) {
      __builtin_prefetch(p + x + 2 * plane + AHEAD * row);
      __builtin_prefetch(rate + x + AHEAD * row, 1);
      __builtin_prefetch(speed + x + AHEAD * row);
      ACCELERATE(lanes);
    }
    for (; x < row - 2; x++)
      ACCELERATE(float);
  }
}

// Each half step lags two rows and two planes behind the one before.
static void propagate(struct grid *g, int steps) {
  for (int first = 0; first < steps; first += DEPTH) {
    int halves = 2 * (steps - first < DEPTH ? steps - first : DEPTH);
    int strips = (g->ny + 2 * halves + STRIP - 1) / STRIP;
    counter done[strips];
    memset(done, 0, sizeof done);
#pragma omp parallel for schedule(static, 1)
    for (int strip = 0; strip < strips; strip++)
      for (int front = 2; front < g->nz + 2 * halves; front++) {
        if (strip > 0)
          wait_for(&done[strip - 1], front);
        for (int h = 0; h < halves; h++) {
          int z = front - 2 * h, top = strip * STRIP - 2 * h;
          if (z < 2 || z >= g->nz - 2)
            continue;
          for (int y = top < 2 ? 2 : top; y < top + STRIP && y < g->ny - 2; y++)
            half_step(g, h % 2, y, z);
        }
        publish(&done[strip], front);
      }
  }
}

static double uniform(double lo, double hi) {
  static uint64_t state = 75444;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return lo + (hi - lo) * ((state >> 40) + 0.5) / (1 << 24);
}

static void report(const char *name, const float *v, size_t n) {
  for (size_t slice = 0; slice < 31; slice++) {
    double sum1 = 0, sum2 = 0;
    for (size_t i = slice; i < n; i += 31) {
      sum1 += fabs(v[i]) * (100 + i % 1009);
      sum2 += (2 * fabs(v[i]) + v[i]) * (20 + i * 37 % 127);
    }
    printf("%s sums %.17g %.17g\n", name, sum1, sum2);
  }
  printf("%s samples %.17g %.17g %.17g\n", name, v[n / 7], v[n / 2], v[n - 1]);
}

static float *random_field(size_t cells, double lo, double hi) {
  float *f = malloc(cells * sizeof *f);
  for (size_t c = 0; c < cells; c++)
    f[c] = (float)uniform(lo, hi);
  return f;
}

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  struct grid g = {.nx = at_run_time(bench ? 260 : 51),
                   .ny = at_run_time(bench ? 240 : 37),
                   .nz = at_run_time(bench ? 220 : 27),
                   .dt = 0.2f};
  size_t cells = (size_t)g.nx * g.ny * g.nz;
  g.pressure = random_field(cells, 1.0, 3.0);
  g.rate = random_field(cells, -0.5, 0.5);
  g.speed = random_field(cells, 0.8, 1.6);

  double start = now();
  propagate(&g, at_run_time(bench ? 30 : 9));
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("pressure", g.pressure, cells);
  free(g.pressure);
  free(g.rate);
  free(g.speed);
  return 0;
}
