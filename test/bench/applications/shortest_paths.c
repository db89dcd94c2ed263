// Floyd-Warshall all-pairs shortest paths with next-hop routing, in oversized global arrays.

#include "timing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MAX_NODES 1500
#define UNREACHABLE 1000000000

int nodes;
int dist[MAX_NODES][MAX_NODES];
short next_hop[MAX_NODES][MAX_NODES];

static void shortest_paths(void) {
#pragma accel
  for (int via = 0; via < nodes; via++)
#pragma omp parallel for
    for (int from = 0; from < nodes; from++)
#pragma omp simd
      for (int to = 0; to < nodes; to++)
        if (dist[from][via] + dist[via][to] < dist[from][to]) {
          dist[from][to] = dist[from][via] + dist[via][to];
          next_hop[from][to] = next_hop[from][via];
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
