// Levenshtein table by a SIMD prefix minimum along each row, with the threads pipelined over column
// strips and streaming stores to the table. Integers only, so the result is exact.

#include "../timing.h"

#include <inttypes.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define D(i, j) table[(i) * (m + 1) + (j)]

typedef int lanes __attribute__((vector_size(64), aligned(4), may_alias));
typedef char letters __attribute__((vector_size(16), aligned(1), may_alias));

// Stores a whole cache line without reading it first.
static inline void stream(int *to, lanes v) {
#ifdef NO_STREAMING
  *(lanes *)to = v;
#else
  typedef int line __attribute__((vector_size(64), may_alias));
  __builtin_nontemporal_store(v, (line *)to);
#endif
}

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

#define LEAST __builtin_elementwise_min
#define SHIFTED(v, ...) __builtin_shufflevector(v, v, __VA_ARGS__)

static inline lanes prefix_minimum(lanes v) {
  v = LEAST(v,
            SHIFTED(v, 0, 0, 2, 2, 4, 4, 6, 6, 8, 8, 10, 10, 12, 12, 14, 14));
  v = LEAST(v, SHIFTED(v, 0, 1, 1, 1, 4, 5, 5, 5, 8, 9, 9, 9, 12, 13, 13, 13));
  v = LEAST(v,
            SHIFTED(v, 0, 1, 2, 3, 3, 3, 3, 3, 8, 9, 10, 11, 11, 11, 11, 11));
  return LEAST(v, SHIFTED(v, 0, 1, 2, 3, 4, 5, 6, 7, 7, 7, 7, 7, 7, 7, 7, 7));
}

// Rows are kept as D(i, j) - j, which turns the dependence on the left into a running minimum.
static int edit_distance(const char *a, size_t n, const char *b, size_t m,
                         int *table) {
  const lanes iota = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  int most = omp_get_max_threads();
  int *edges = malloc(most * (n + 2) * sizeof *edges);
  counter done[most];
  memset(done, 0, sizeof done);
#pragma omp parallel
  {
    size_t t = omp_get_thread_num(), threads = omp_get_num_threads();
    size_t lo = 1 + m * t / threads, width = 1 + m * (t + 1) / threads - lo;
    size_t room = (width + 63) / 16 * 16;
    int *rows = aligned_alloc(64, 2 * room * sizeof *rows), *old = rows + 16,
        *new = old + room;
    char *text = calloc(room, 1);
    memset(rows, 0, 2 * room * sizeof *rows);
    memcpy(text, b + lo - 1, width);

    // Each turn writes out row i - 1 while it computes row i.
    for (size_t i = 1; i <= n + 1; i++) {
      int *out = &D(i - 1, lo), left = (int)i;
      if (t == 0) {
        out[-1] = (int)i - 1;
      } else {
        if (i % 32 == 1)
          wait_for(&done[t - 1], MIN(i + 31, n + 1));
        left = edges[(t - 1) * (n + 2) + i];
      }
      size_t head = MIN((-(uintptr_t)out & 63) / sizeof *out, width);
      size_t tail = head + (width - head) / 16 * 16;
      char letter = a[MIN(i, n) - 1];
      lanes carry = (lanes){0} + left, column = iota + (int)(lo + head);
      new[-1] = left;
      for (size_t j = 0; j < width; j += 16, column += 16) {
        lanes same =
            __builtin_convertvector(*(letters *)(text + j) == letter, lanes);
        lanes v =
            LEAST(*(lanes *)(old + j - 1) + same, *(lanes *)(old + j) + 1);
        v = prefix_minimum(v);
        *(lanes *)(new + j) = LEAST(v, carry);
        carry = LEAST(carry, (lanes){0} + v[15]);
        if (head + j < tail)
          stream(out + head + j, *(lanes *)(old + head + j) + column);
      }
      for (size_t j = 0; j < head; j++)
        out[j] = old[j] + (int)(lo + j);
      for (size_t j = tail; j < width; j++)
        out[j] = old[j] + (int)(lo + j);
      edges[t * (n + 2) + i] = (new - 1)[width];
      if (i % 32 == 0 || i > n)
        publish(&done[t], i);
      int *held = old;
      old = new;
      new = held;
    }
    atomic_thread_fence(memory_order_seq_cst);
    free(rows), free(text);
  }
  free(edges);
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
