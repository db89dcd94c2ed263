// Floyd-Warshall on 32 pivots at a time, with the distances in registers. Each pivot's row and
// column are recorded as they were at its own turn, so ties fall as in the plain loops and the
// result is exact.

#include "../timing.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

#define MAX_NODES 1500
#define UNREACHABLE 1000000000

int nodes;
int dist[MAX_NODES][MAX_NODES];
short next_hop[MAX_NODES][MAX_NODES];

typedef int lanes __attribute__((vector_size(64), aligned(4), may_alias));
typedef uint16_t hops __attribute__((vector_size(32), aligned(2), may_alias));

#define PIVOTS 32
#define ROWS 4
#define PADDED ((MAX_NODES + 31) / 32 * 32)

static _Alignas(64) int pivot_row[PADDED / 32][PIVOTS][32];

static inline void offer(lanes *best, lanes *hop, lanes length, int first) {
  lanes shorter = length < *best;
  *best = __builtin_elementwise_min(length, *best);
  *hop = (shorter & first) | (~shorter & *hop);
}

// Takes rows top to top + rows - 1 through pivots base + begin to base + end - 1.
// The arrays must be wider than the graph by up to 31 columns, whose values stay as they are.
__attribute__((always_inline)) static inline void
relax(int top, int rows, int base, int begin, int end) {
  int to_pivot[ROWS][PIVOTS], first[ROWS][PIVOTS];
  _Alignas(64) lanes best[ROWS][2], hop[ROWS][2];
#define EACH                                                                   \
  for (int r = 0; r < rows; r++)                                               \
    for (int v = 0; v < 2; v++)
#define LOAD(c)                                                                \
  EACH {                                                                       \
    best[r][v] = *(lanes *)&dist[top + r][c + 16 * v];                         \
    hop[r][v] = __builtin_convertvector(                                       \
        *(hops *)&next_hop[top + r][c + 16 * v], lanes);                       \
  }
  LOAD(base)
#pragma unroll
  for (int k = 0; k < PIVOTS; k++)
    if (k >= begin && k < end) {
      for (int r = 0; r < rows; r++) {
        to_pivot[r][k] = best[r][k / 16][k % 16];
        first[r][k] = hop[r][k / 16][k % 16];
      }
      EACH offer(&best[r][v], &hop[r][v],
                 to_pivot[r][k] + *(lanes *)&pivot_row[base / 32][k][16 * v],
                 first[r][k]);
    }
  for (int c = 0; c < nodes; c += 32) {
    LOAD(c)
    for (int k = begin; k < end; k++)
      EACH offer(&best[r][v], &hop[r][v],
                 to_pivot[r][k] + *(lanes *)&pivot_row[c / 32][k][16 * v],
                 first[r][k]);
    EACH {
      *(lanes *)&dist[top + r][c + 16 * v] = best[r][v];
      *(hops *)&next_hop[top + r][c + 16 * v] =
          __builtin_convertvector(hop[r][v], hops);
    }
  }
}

static void relax_one(int row, int base, int begin, int end) {
  relax(row, 1, base, begin, end);
}

static void shortest_paths(void) {
#pragma omp parallel
  for (int base = 0; base < nodes; base += PIVOTS) {
    int count = nodes - base < PIVOTS ? nodes - base : PIVOTS;
#pragma omp single
    for (int k = 0; k < count; k++) {
      relax_one(base + k, base, 0, k);
      for (int c = 0; c < nodes; c += 32)
        memcpy(pivot_row[c / 32][k], &dist[base + k][c],
               sizeof pivot_row[0][0]);
    }
#pragma omp for
    for (int top = 0; top < nodes; top += ROWS) {
      int pivots = top >= base && top < base + PIVOTS;
      if (!pivots && top + ROWS <= nodes)
        relax(top, ROWS, base, 0, count);
      else
        for (int row = top; row < top + ROWS && row < nodes; row++)
          relax_one(row, base, pivots ? row - base : 0, count);
    }
  }
}

static uint32_t random_below(uint32_t limit) {
  static uint64_t state = 186310;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 33) % limit;
}

static void report(void) {
  uint64_t dist_sum = 0, hop_sum = 0, hash = 0;
  for (int i = 0; i < nodes; i++)
    for (int j = 0; j < nodes; j++) {
      uint64_t weight = 1 + (i * nodes + j) % 1009;
      dist_sum += weight * dist[i][j];
      hop_sum += weight * (next_hop[i][j] + 1);
      hash = (hash + ((uint64_t)dist[i][j] << 16) + next_hop[i][j]) *
             0x9e3779b97f4a7c15u;
    }
  printf("sums %" PRIu64 " %" PRIu64 "\n", dist_sum, hop_sum);
  printf("hash %" PRIu64 " %" PRIu64 "\n", hash >> 40, hash & 0xffffff);
  printf("samples %d %d %d\n", dist[0][nodes - 1], dist[nodes / 2][3],
         next_hop[nodes - 1][1]);
}

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  nodes = at_run_time(bench ? 1100 : 107);

  for (int i = 0; i < nodes; i++)
    for (int j = 0; j < nodes; j++) {
      int edge = j == (i + 1) % nodes || random_below(10) == 0;
      dist[i][j] = i == j ? 0 : edge ? 1 + (int)random_below(999) : UNREACHABLE;
      next_hop[i][j] = (short)(i == j || edge ? j : -1);
    }

  double start = now();
  shortest_paths();
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report();
  return 0;
}
