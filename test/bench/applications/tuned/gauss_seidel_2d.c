// Gauss-Seidel sweeps on several rows at once, each a column behind the last, with their neighbours
// kept in registers; threads are pipelined over column strips. The order of floating-point
// operations is kept.

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef ROWS
#define ROWS 6
#endif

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

static inline double updated(double omega, double centre, double north,
                             double south, double west, double east,
                             double source) {
  double target = 0.25 * (north + south + west + east + source);
  return centre + omega * (target - centre);
}

// Rows and columns count in the direction of the sweep.
#define AT(r, c) (way * ((r) * pitch + (c)))

static inline void plain(int way, long pitch, double omega, double *u,
                         const double *f, long r, long from, long to) {
  for (long c = from; c < to; c++) {
    double *p = u + AT(r, c);
    *p = updated(omega, *p, p[-pitch], p[pitch], p[-1], p[1], f[AT(r, c)]);
  }
}

__attribute__((always_inline)) static inline void band(int way, long pitch,
                                                       long width, double omega,
                                                       double *u,
                                                       const double *f) {
  double behind[ROWS], centre[ROWS], ahead[ROWS + 1];
  for (int r = 0; r < ROWS; r++)
    plain(way, pitch, omega, u, f, r, 0, ROWS - 1 - r);
  for (int r = 0; r < ROWS; r++) {
    behind[r] = u[AT(r, ROWS - 2 - r)];
    centre[r] = u[AT(r, ROWS - 1 - r)];
  }
  long soon = 0, stop = width;
  for (long t = ROWS - 1; t < width; t++, soon += ROWS) {
    // The next band is fetched row by row meanwhile.
    __builtin_prefetch(u + AT(ROWS + 1, soon), 1, 2);
    __builtin_prefetch(f + AT(ROWS, soon), 0, 2);
    if (soon >= stop) {
      stop += pitch;
      soon = stop - width;
    }
#pragma unroll
    for (int r = 0; r <= ROWS; r++)
      ahead[r] = u[AT(r, t - r + 1)];
#pragma unroll
    for (int r = ROWS - 1; r >= 0; r--) {
      double done = r ? behind[r - 1] : u[AT(-1, t)], source = f[AT(r, t - r)];
      behind[r] = way > 0 ? updated(omega, centre[r], done, ahead[r + 1],
                                    behind[r], ahead[r], source)
                          : updated(omega, centre[r], ahead[r + 1], done,
                                    ahead[r], behind[r], source);
      u[AT(r, t - r)] = behind[r];
      centre[r] = ahead[r];
    }
  }
  for (int r = 0; r < ROWS; r++)
    plain(way, pitch, omega, u, f, r, width - r, width);
}

__attribute__((always_inline)) static inline void
sweep(int way, long rows, long pitch, long width, double omega, double *u,
      const double *f, counter *before, counter *own, long base) {
  for (long r = 0; r < rows;) {
    long height = r + ROWS <= rows && width >= ROWS ? ROWS : 1;
    if (before)
      wait_for(before, base + r + height);
    if (height == ROWS)
      band(way, pitch, width, omega, u + AT(r, 0), f + AT(r, 0));
    else
      plain(way, pitch, omega, u, f, r, 0, width);
    r += height;
    publish(own, base + r);
  }
}

static void relax(int rows, int cols, int sweeps, double omega,
                  double u[rows + 2][cols + 2], double f[rows + 2][cols + 2]) {
  counter done[omp_get_max_threads()];
  memset(done, 0, sizeof done);
#pragma omp parallel
  {
    long t = omp_get_thread_num(), threads = omp_get_num_threads();
    long lo = 1 + cols * t / threads, hi = cols * (t + 1) / threads;
    for (long s = 0; s < sweeps; s++) {
      sweep(1, rows, cols + 2, hi - lo + 1, omega, &u[1][lo], &f[1][lo],
            t > 0 ? &done[t - 1] : NULL, &done[t], 2 * s * rows);
#pragma omp barrier
      sweep(-1, rows, cols + 2, hi - lo + 1, omega, &u[rows][hi], &f[rows][hi],
            t + 1 < threads ? &done[t + 1] : NULL, &done[t],
            (2 * s + 1) * rows);
#pragma omp barrier
    }
  }
  printf("counters %d %d\n", sweeps + 1, 0);
}

static double uniform(double lo, double hi) {
  static uint64_t state = 83363;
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
  int rows = at_run_time(bench ? 2000 : 301),
      cols = at_run_time(bench ? 2200 : 277);
  size_t cells = (size_t)(rows + 2) * (cols + 2);
  double *u = malloc(cells * sizeof *u), *f = malloc(cells * sizeof *f);

  for (size_t c = 0; c < cells; c++) {
    u[c] = uniform(1.0, 5.0);
    f[c] = uniform(0.01, 0.2);
  }

  double start = now();
  relax(rows, cols, at_run_time(bench ? 12 : 3), 1.4, (void *)u, (void *)f);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("u", u, cells);
  free(u);
  free(f);
  return 0;
}
