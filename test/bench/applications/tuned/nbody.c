// All-pairs gravity with one body in each SIMD lane, and the square root and division replaced by a
// reciprocal square root estimate that is refined to full precision. Sums keep their order; the
// last bits differ.

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  double x, y, z;
} vec3;
typedef struct {
  vec3 position, velocity;
  double mass;
} body;

static inline vec3 add_scaled(vec3 a, double s, vec3 b) {
  return (vec3){a.x + s * b.x, a.y + s * b.y, a.z + s * b.z};
}

#ifdef __AVX512F__
#include <immintrin.h>
#endif

#define GROUPS 3
typedef double lanes __attribute__((vector_size(64)));

// mass / r2^1.5
static inline lanes pull(double mass, lanes r2) {
#if defined(__AVX512F__) && !defined(EXACT)
  lanes y = _mm512_rsqrt14_pd(r2), square = y * y, e = 1.0 - r2 * square;
  return mass * y * square * (1.0 + e * (1.5 + e * (1.875 + e * 2.1875)));
#else
  return mass / (r2 * __builtin_elementwise_sqrt(r2));
#endif
}

static void simulate(body *bodies, int n, int steps, double dt) {
#pragma omp parallel
  for (int step = 0; step < steps; step++) {
#pragma omp for
    for (int top = 0; top < n; top += 8 * GROUPS) {
      lanes x[GROUPS], y[GROUPS], z[GROUPS];
      lanes ax[GROUPS] = {{0}}, ay[GROUPS] = {{0}}, az[GROUPS] = {{0}};
#pragma unroll
      for (int l = 0; l < 8 * GROUPS; l++) {
        vec3 p = bodies[top + l < n ? top + l : n - 1].position;
        x[l / 8][l % 8] = p.x, y[l / 8][l % 8] = p.y, z[l / 8][l % 8] = p.z;
      }
      // A body's pull on itself is zero, thanks to the softening.
      for (int j = 0; j < n; j++) {
#pragma unroll
        for (int g = 0; g < GROUPS; g++) {
          vec3 p = bodies[j].position;
          lanes dx = p.x - x[g], dy = p.y - y[g], dz = p.z - z[g];
          lanes s = pull(bodies[j].mass, dx * dx + dy * dy + dz * dz + 0.01);
          ax[g] += s * dx, ay[g] += s * dy, az[g] += s * dz;
        }
      }
#pragma unroll
      for (int l = 0; l < 8 * GROUPS; l++)
        if (top + l < n) {
          vec3 a = {ax[l / 8][l % 8], ay[l / 8][l % 8], az[l / 8][l % 8]};
          bodies[top + l].velocity =
              add_scaled(bodies[top + l].velocity, dt, a);
        }
    }
#pragma omp for
    for (int i = 0; i < n; i++)
      bodies[i].position =
          add_scaled(bodies[i].position, dt, bodies[i].velocity);
  }
}

static double uniform(double lo, double hi) {
  static uint64_t state = 146715;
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

static vec3 random_vec3(double lo, double hi) {
  vec3 v;
  v.x = uniform(lo, hi);
  v.y = uniform(lo, hi);
  v.z = uniform(lo, hi);
  return v;
}

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  int n = at_run_time(bench ? 7500 : 811);
  body *bodies = malloc(n * sizeof *bodies);

  for (int i = 0; i < n; i++) {
    bodies[i].position = random_vec3(1.0, 3.0);
    bodies[i].velocity = random_vec3(-0.5, 0.5);
    bodies[i].mass = uniform(1.0, 9.0) / n;
  }

  double start = now();
  simulate(bodies, n, at_run_time(3), 0.02);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("bodies", (double *)bodies, n * (sizeof(body) / sizeof(double)));
  free(bodies);
  return 0;
}
