// Lattice Boltzmann by overlapped time tiles: several steps pass through rings of three padded rows
// in the cache, and only the last is streamed to memory. Terms that are zero are dropped and
// opposite directions share work, so the last bits differ. -DDEPTH=1 takes one step at a time.

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define Q 9
#define F(q, y, x) (((size_t)(q) * ny + (y)) * nx + (x))

static const int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const int cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const double weight[Q] = {4. / 9,  1. / 9,  1. / 9,  1. / 9, 1. / 9,
                                 1. / 36, 1. / 36, 1. / 36, 1. / 36};

static inline double equilibrium(int q, double rho, double ux, double uy) {
  double cu = cx[q] * ux + cy[q] * uy;
  return weight[q] * rho *
         (1.0 + 3.0 * cu + 4.5 * cu * cu - 1.5 * (ux * ux + uy * uy));
}

#ifndef DEPTH
#define DEPTH 3
#endif

typedef double lanes __attribute__((vector_size(64), aligned(8), may_alias));
typedef int64_t mask __attribute__((vector_size(64), aligned(8), may_alias));
typedef char flags __attribute__((vector_size(8), aligned(1), may_alias));

// Stores a whole cache line without reading it first.
static inline void stream(double *to, lanes v) {
#ifdef NO_STREAMING
  *(lanes *)to = v;
#else
  typedef double line __attribute__((vector_size(64), may_alias));
  __builtin_nontemporal_store(v, (line *)to);
#endif
}

// Spares memory that has not been touched yet most of its page faults.
static void prefer_huge_pages(void *p, size_t bytes) {
#ifndef NO_HUGE_PAGES
  uintptr_t begin = ((uintptr_t)p + 4095) & -4096,
            end = ((uintptr_t)p + bytes) & -4096;
  if (begin < end)
    madvise((void *)begin, end - begin, MADV_HUGEPAGE);
#endif
}

static inline void collide(lanes f[Q], double omega, flags solid) {
  lanes east = f[1] + f[5] + f[8], west = f[3] + f[6] + f[7];
  lanes rho = f[0] + f[2] + f[4] + east + west, inverse = 1.0 / rho;
  lanes ux = (east - west) * inverse;
  lanes uy = ((f[2] + f[5] + f[6]) - (f[4] + f[7] + f[8])) * inverse;
  lanes rest = 1.0 - 1.5 * (ux * ux + uy * uy),
        along[4] = {ux, uy, ux + uy, uy - ux};
  mask wall = __builtin_convertvector(solid, mask) != 0;
#define PICK(a, b) (lanes)((wall & (mask)(a)) | (~wall & (mask)(b)))
  f[0] = PICK(f[0], (1 - omega) * f[0] + omega * weight[0] * rho * rest);
#pragma unroll
  for (int pair = 0; pair < 4; pair++) {
    int q = pair < 2 ? pair + 1 : pair + 3, o = opposite[q];
    lanes cu = along[pair], scale = omega * weight[q] * rho, a = f[q], b = f[o];
    lanes even = scale * (rest + 4.5 * cu * cu), odd = 3.0 * scale * cu;
    f[q] = PICK(b, (1 - omega) * a + (even + odd));
    f[o] = PICK(a, (1 - omega) * b + (even - odd));
  }
}

// from[q] is the row that direction q arrives from. The rows of `to` are padded.
static inline void step_row(int nx, double omega, const char *solid,
                            const double *from[Q], double *to, long pitch,
                            int cold) {
  for (long x = 0; x < nx; x += 8) {
    lanes f[Q];
    flags wall;
    if (x > 0 && x + 8 < nx) {
      wall = *(const flags *)(solid + x);
#pragma unroll
      for (int q = 0; q < Q; q++) {
        if (cold)
          __builtin_prefetch(from[q] + x + 64);
        f[q] = *(const lanes *)(from[q] + x - cx[q]);
      }
    } else {
      double edge[Q][8];
      for (int l = 0; l < 8; l++) {
        long at = x + l < nx ? x + l : nx - 1;
        wall[l] = solid[at];
        for (int q = 0; q < Q; q++) {
          long c = at - cx[q];
          edge[q][l] = from[q][c < 0 ? nx - 1 : c == nx ? 0 : c];
        }
      }
      memcpy(f, edge, sizeof f);
    }
    collide(f, omega, wall);
#pragma unroll
    for (int q = 0; q < Q; q++)
      *(lanes *)(to + q * pitch + x) = f[q];
  }
}

static inline void stream_row(int nx, const double *from, double *to) {
  long x = 0;
  for (; x < nx && (uintptr_t)(to + x) % 64; x++)
    to[x] = from[x];
  for (; x + 8 <= nx; x += 8)
    stream(to + x, *(const lanes *)(from + x));
  for (; x < nx; x++)
    to[x] = from[x];
}

static void stream_and_collide(int nx, int ny, int depth, double omega,
                               const char *solid, const double *src,
                               double *dst) {
#pragma omp parallel
  {
    int t = omp_get_thread_num(), threads = omp_get_num_threads();
    int lo = ny * t / threads, hi = ny * (t + 1) / threads;
    long pitch = (nx + 7) / 8 * 8;
    double *ring =
        aligned_alloc(64, (3 * depth - 2) * Q * pitch * sizeof *ring);
#define WRAP(y) (((y) + DEPTH * ny) % ny)
#define SLOT(s, y)                                                             \
  (ring +                                                                      \
   (3 * ((s) - 1) + ((s) < depth ? ((y) + 3 * DEPTH) % 3 : 0)) * Q * pitch)
    for (int front = lo - depth + 1; front < hi + depth - 1; front++)
      for (int s = 1; s <= depth; s++) {
        int y = front - s + 1;
        if (y < lo - (depth - s))
          break;
        const double *from[Q];
        for (int q = 0; q < Q; q++)
          from[q] = s == 1 ? src + F(q, WRAP(y - cy[q]), 0)
                           : SLOT(s - 1, y - cy[q]) + q * pitch;
        step_row(nx, omega, solid + (size_t)WRAP(y) * nx, from, SLOT(s, y),
                 pitch, s == 1);
        for (int q = 0; q < Q && s == depth; q++)
          stream_row(nx, SLOT(s, y) + q * pitch, dst + F(q, y, 0));
      }
    atomic_thread_fence(memory_order_seq_cst);
    free(ring);
  }
}

static double uniform(double lo, double hi) {
  static uint64_t state = 91282;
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
  int nx = at_run_time(bench ? 1100 : 109), ny = at_run_time(bench ? 900 : 75);
  int steps = at_run_time(bench ? 30 : 10);
  size_t cells = (size_t)nx * ny;
  double *f = malloc(Q * cells * sizeof *f), *g = malloc(Q * cells * sizeof *g);
  char *solid = malloc(cells);

  for (size_t c = 0; c < cells; c++) {
    double rho = uniform(0.95, 1.05), ux = uniform(0.02, 0.08),
           uy = uniform(-0.03, 0.03);
    solid[c] = uniform(0, 1) < 0.06;
    for (int q = 0; q < Q; q++)
      f[q * cells + c] = equilibrium(q, rho, ux, uy);
  }

  double start = now();
  prefer_huge_pages(g, Q * cells * sizeof *g);
  for (int pairs = (steps + 1) / 2; pairs > 0; pairs -= DEPTH) {
    int depth = pairs < DEPTH ? pairs : DEPTH;
    stream_and_collide(nx, ny, depth, 1.3, solid, f, g);
    stream_and_collide(nx, ny, depth, 1.3, solid, g, f);
  }
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("f", f, Q * cells);
  free(f);
  free(g);
  free(solid);
  return 0;
}
