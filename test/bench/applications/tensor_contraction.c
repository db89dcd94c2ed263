// The coupled-cluster ring term r[a,b,i,j] += t[a,c,i,k] w[k,b,c,j], summed over k and c.

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void ring_term(int nv, int no, double t[nv][nv][no][no],
                      double w[no][nv][nv][no], double r[nv][nv][no][no]) {
#pragma accel
#pragma omp parallel for
  for (int a = 0; a < nv; a++)
    for (int b = 0; b < nv; b++)
      for (int i = 0; i < no; i++)
#pragma omp simd
        for (int j = 0; j < no; j++)
          for (int k = 0; k < no; k++)
            for (int c = 0; c < nv; c++)
              r[a][b][i][j] += t[a][c][i][k] * w[k][b][c][j];
}

static double uniform(double lo, double hi) {
  static uint64_t state = 59606;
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

static void *random_tensor(size_t count) {
  double *t = malloc(count * sizeof *t);
  for (size_t i = 0; i < count; i++)
    t[i] = uniform(-0.3, 1.0);
  return t;
}

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  int virtuals = at_run_time(bench ? 50 : 19),
      occupied = at_run_time(bench ? 17 : 7);
  size_t count = (size_t)virtuals * virtuals * occupied * occupied;
  void *t = random_tensor(count), *w = random_tensor(count),
       *r = random_tensor(count);

  double start = now();
  ring_term(virtuals, occupied, t, w, r);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("r", r, count);
  free(t);
  free(w);
  free(r);
  return 0;
}
