// Softmax with lanes along each row, an inlined exponential, the next row prefetched and the result
// streamed from a buffer in the cache. The sum is reordered, and divisions become multiplications.
// tolerance: 1e-4

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef float lanes __attribute__((vector_size(64), aligned(4), may_alias));
typedef int bits __attribute__((vector_size(64), aligned(4), may_alias));

// Stores a whole cache line without reading it first.
static inline void stream(float *to, lanes v) {
#ifdef NO_STREAMING
  *(lanes *)to = v;
#else
  typedef float line __attribute__((vector_size(64), may_alias));
  __builtin_nontemporal_store(v, (line *)to);
#endif
}

#define MOST __builtin_elementwise_maxnum

// For x <= 0.
static inline lanes exponential(lanes x) {
  x = MOST(x, (lanes){0} - 87.0f);
  lanes shifted = x * 1.44269504f + 0x1.8p23f, k = shifted - 0x1.8p23f;
  lanes r = x - k * 0.693359375f + k * 2.12194440e-4f;
  lanes p =
      1.0f +
      r * (1.0f + r * (0.5f + r * (1.0f / 6 +
                                   r * (1.0f / 24 +
                                        r * (1.0f / 120 + r * (1.0f / 720))))));
  return (lanes)((bits)p + (((bits)shifted - 0x4b400000) * (1 << 23)));
}

static void softmax(size_t rows, size_t cols, float temperature,
                    const float *logits, float *probs) {
  const bits iota = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  size_t whole = cols / 16 * 16;
#pragma omp parallel
  {
    float *e = aligned_alloc(64, (whole + 16) * sizeof *e);
#pragma omp for
    for (size_t r = 0; r < rows; r++) {
      const float *in = logits + r * cols;
      float *out = probs + r * cols, total = 0.0f, scale = 1.0f / temperature;
      lanes rest = (lanes){0} + in[0], sum = {0};
      memcpy(&rest, in + whole, (cols - whole) * sizeof *in);
      lanes most = rest;
      for (size_t c = 0; c < whole; c += 16)
        most = MOST(most, *(const lanes *)(in + c));
      float largest = __builtin_reduce_max(most);

      for (size_t c = 0; c < whole; c += 16) {
        __builtin_prefetch(in + cols + c);
        sum += *(lanes *)(e + c) =
            exponential((*(const lanes *)(in + c) - largest) * scale);
      }
      rest = exponential((rest - largest) * scale);
      sum += *(lanes *)(e + whole) =
          (lanes)((bits)rest & (iota < (int)(cols - whole)));
      for (int l = 0; l < 16; l++)
        total += sum[l];

      size_t c = 0;
      scale = 1.0f / total;
      for (; c < cols && (uintptr_t)(out + c) % 64; c++)
        out[c] = e[c] * scale;
      for (; c + 16 <= cols; c += 16)
        stream(out + c, *(lanes *)(e + c) * scale);
      for (; c < cols; c++)
        out[c] = e[c] * scale;
    }
    atomic_thread_fence(memory_order_seq_cst);
    free(e);
  }
}

static double uniform(double lo, double hi) {
  static uint64_t state = 138796;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return lo + (hi - lo) * ((state >> 40) + 0.5) / (1 << 24);
}

static void report(const char *name, const float *v, size_t n) {
  for (size_t slice = 0; slice < 31; slice++) {
    double sum1 = 0, sum2 = 0;
    for (size_t i = slice; i < n; i += 31) {
      sum1 += fabs(v[i]) * (100 + i % 1009);
      sum2 += (2 * fabs(v[i]) + v[i]) * (20 + i * 37 % 127);
    }
    printf("%s sums %.17g %.17g\n", name, sum1, sum2);
  }
  printf("%s samples %.17g %.17g %.17g\n", name, v[n / 7], v[n / 2], v[n - 1]);
}

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  size_t rows = at_run_time(bench ? 100000 : 523),
         cols = at_run_time(bench ? 1500 : 77);
  float *logits = malloc(rows * cols * sizeof *logits);
  float *probs = malloc(rows * cols * sizeof *probs);

  for (size_t r = 0; r < rows; r++) {
    double offset = uniform(-200.0, 200.0);
    for (size_t c = 0; c < cols; c++)
      probs[r * cols + c] = logits[r * cols + c] =
          (float)(offset + uniform(-1.0, 1.0));
  }

  double start = now();
  softmax(rows, cols, 0.8f, logits, probs);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("probs", probs, rows * cols);
  free(logits);
  free(probs);
  return 0;
}
