// Numerically stable softmax with a temperature over each row of a matrix of logits.
// tolerance: 1e-4

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void softmax(size_t rows, size_t cols, float temperature,
                    const float *logits, float *probs) {
#pragma accel
#pragma omp parallel for
  for (size_t r = 0; r < rows; r++) {
    const float *in = logits + r * cols;
    float *out = probs + r * cols;

    float largest = -INFINITY;
#pragma omp simd reduction(max : largest)
    for (size_t c = 0; c < cols; c++)
      largest = fmaxf(largest, in[c]);

    float total = 0.0f;
#pragma omp simd reduction(+ : total)
    for (size_t c = 0; c < cols; c++) {
      out[c] = expf((in[c] - largest) / temperature);
      total += out[c];
    }

    for (size_t c = 0; c < cols; c++)
      out[c] /= total;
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
