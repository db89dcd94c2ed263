// The contraction as one matrix product over the paired indices (a, i), (b, j) and (k, c), packed,
// in register tiles of 8 rows by 3 vectors. The order of floating-point operations is kept.

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef double real;
typedef real lanes
    __attribute__((vector_size(64), aligned(sizeof(real)), may_alias));

#define LANES (int)(64 / sizeof(real))
#define SPAN (3 * LANES)
#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define EACH                                                                   \
  for (int r = 0; r < 8; r++)                                                  \
    for (int v = 0; v < 3; v++)

static inline void add_products(int k, const real *const row[8],
                                const real *panel, real tile[8][SPAN]) {
  lanes sum[8][3];
  EACH sum[r][v] = *(lanes *)&tile[r][LANES * v];
#pragma unroll 2
  for (long p = 0; p < k; p++)
    EACH sum[r][v] +=
        row[r][p] * *(const lanes *)(panel + SPAN * p + LANES * v);
  EACH *(lanes *)&tile[r][LANES * v] = sum[r][v];
}

static void ring_term(int nv, int no, double t[nv][nv][no][no],
                      double w[no][nv][nv][no], double r[nv][nv][no][no]) {
  int m = nv * no, n = m, k = m;
  real *flat = malloc((size_t)m * k * sizeof *flat), *result = (real *)r;
  const real *second = (real *)w;
  long r_row[m], r_col[n], w_row[k], w_col[n];
  for (long e = 0; e < m; e++) {
    r_row[e] = (e / no * nv * no + e % no) * no;
    r_col[e] = e / no * no * no + e % no;
    w_row[e] = (e / nv * nv * nv + e % nv) * no;
    w_col[e] = e / no * nv * no + e % no;
  }
#pragma omp parallel for
  for (int e = 0; e < m; e++)
    for (int o = 0; o < no; o++)
      for (int c = 0; c < nv; c++)
        flat[(size_t)e * k + o * nv + c] = t[e / no][c][e % no][o];
#pragma omp parallel
  {
    real *panel = aligned_alloc(64, (size_t)k * SPAN * sizeof *panel);
    int held = -1;
    memset(panel, 0, (size_t)k * SPAN * sizeof *panel);
#pragma omp for collapse(2)
    for (int left = 0; left < n; left += SPAN)
      for (int top = 0; top < m; top += 8) {
        int rows = LEAST(8, m - top), cols = LEAST(SPAN, n - left);
        _Alignas(64) real tile[8][SPAN] = {{0}};
        const real *row[8];
        for (int p = 0; p < k && held != left; p++)
          for (int j = 0; j < cols; j++)
            panel[SPAN * p + j] = second[w_row[p] + w_col[left + j]];
        held = left;
        for (int i = 0; i < 8; i++)
          row[i] = flat + (size_t)(top + LEAST(i, rows - 1)) * k;
        for (int i = 0; i < rows; i++)
          for (int j = 0; j < cols; j++)
            tile[i][j] = result[r_row[top + i] + r_col[left + j]];
        add_products(k, row, panel, tile);
        for (int i = 0; i < rows; i++)
          for (int j = 0; j < cols; j++)
            result[r_row[top + i] + r_col[left + j]] = tile[i][j];
      }
    free(panel);
  }
  free(flat);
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
