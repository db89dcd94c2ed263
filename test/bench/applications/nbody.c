// All-pairs gravity with softening on an array of structs, advanced by kick and drift steps.

#include "timing.h"

#include <math.h>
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

static void attract(const body *self, const body *other, vec3 *acceleration) {
  vec3 d = add_scaled(other->position, -1.0, self->position);
  double r2 = d.x * d.x + d.y * d.y + d.z * d.z + 0.01;
  *acceleration = add_scaled(*acceleration, other->mass / (r2 * sqrt(r2)), d);
}

static void simulate(body *bodies, int n, int steps, double dt) {
#pragma accel
  for (int step = 0; step < steps; step++) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) {
      vec3 acceleration = {0, 0, 0};
      for (int j = 0; j < n; j++)
        if (j != i)
          attract(&bodies[i], &bodies[j], &acceleration);
      bodies[i].velocity = add_scaled(bodies[i].velocity, dt, acceleration);
    }
#pragma omp parallel for simd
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
