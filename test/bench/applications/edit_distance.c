// Levenshtein distance between two DNA strings, keeping the whole table for a later traceback.

#include "timing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define D(i, j) table[(i) * (m + 1) + (j)]

static int edit_distance(const char *a, size_t n, const char *b, size_t m,
                         int *table) {
  size_t i, j;
#pragma accel
  {
    for (i = 0; i <= n; i++)
      D(i, 0) = (int)i;
    for (j = 0; j <= m; j++)
      D(0, j) = (int)j;
    for (i = 1; i <= n; i++)
      for (j = 1; j <= m; j++) {
        int replace = D(i - 1, j - 1) + (a[i - 1] != b[j - 1]);
        int gap = MIN(D(i - 1, j), D(i, j - 1)) + 1;
        D(i, j) = MIN(replace, gap);
      }
  }
  return D(n, m);
}

static uint32_t random_below(uint32_t limit) {
  static uint64_t state = 178391;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 33) % limit;
}

static void report(const char *name, const int *v, size_t n) {
  uint64_t sum = 0, hash = 0;
  for (size_t i = 0; i < n; i++) {
    sum += (uint64_t)v[i] * (1 + i % 1009);
    hash = (hash + (uint64_t)v[i] + 1) * 0x9e3779b97f4a7c15u;
  }
  printf("%s sums %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", name, sum, hash >> 40,
         hash & 0xffffff);
  printf("%s samples %ld %ld %ld\n", name, (long)v[n / 7], (long)v[n / 2],
         (long)v[n - 1]);
}

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  size_t n = at_run_time(bench ? 20000 : 701),
         m = at_run_time(bench ? 19000 : 619);
  size_t entries = (n + 1) * (m + 1);
  char *a = malloc(n), *b = malloc(m);
  int *table = malloc(entries * sizeof *table);

  for (size_t i = 0; i < n; i++)
    a[i] = "ACGT"[random_below(4)];
  for (size_t j = 0; j < m; j++)
    b[j] = random_below(5) ? a[j + j / 20] : "ACGT"[random_below(4)];
  memset(table, -1, entries * sizeof *table);

  double start = now();
  int distance = edit_distance(a, n, b, m, table);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  printf("distance %d\n", distance);
  report("table", table, entries);
  free(a);
  free(b);
  free(table);
  return 0;
}
