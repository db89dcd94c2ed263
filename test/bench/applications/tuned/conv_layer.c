// Convolution on a zero-padded copy of each image, whose rows are run through as one, in register
// tiles of 8 channels by 3 vectors. The order of floating-point operations is kept; padding adds
// exact zeros.
// tolerance: 1e-4

#include "../timing.h"

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct layer {
  int in_channels, out_channels, kernel;
  float *weights, *bias;
};

static inline float leaky_relu(float v) { return v > 0.0f ? v : 0.1f * v; }

typedef float lanes __attribute__((vector_size(64), aligned(4), may_alias));

#define CHANNELS 8
#define VECTORS 3
#define SPAN (16 * VECTORS)

static void forward(const struct layer *l, int batch, int h, int w,
                    const float *in, float *out) {
  const int k = l->kernel, pad = k / 2, taps = l->in_channels * k * k;
  const int groups = (l->out_channels + CHANNELS - 1) / CHANNELS;
  const long pitch = w + pad, plane = (h + pad) * pitch,
             length = (h * pitch + SPAN - 1) / SPAN * SPAN;
  float *weights = calloc((size_t)groups * taps * CHANNELS, sizeof *weights);
  long *offset = malloc(taps * sizeof *offset);
  for (int t = 0; t < taps; t++) {
    offset[t] = t / (k * k) * plane + t / k % k * pitch + t % k;
    for (int oc = 0; oc < l->out_channels; oc++)
      weights[(oc / CHANNELS * taps + t) * CHANNELS + oc % CHANNELS] =
          l->weights[oc * taps + t];
  }
#pragma omp parallel
  {
    float *image =
        calloc(l->in_channels * plane + k * pitch + SPAN, sizeof *image);
    float *sums = malloc(CHANNELS * length * sizeof *sums);
    int held = -1;
#pragma omp for collapse(2)
    for (int n = 0; n < batch; n++)
      for (int group = 0; group < groups; group++) {
        for (int ic = 0; ic < l->in_channels && held != n; ic++)
          for (int y = 0; y < h; y++)
            memcpy(image + ic * plane + (y + pad) * pitch + pad,
                   in + ((n * l->in_channels + ic) * h + y) * w,
                   w * sizeof *in);
        held = n;
        int top = group * CHANNELS;
        for (long at = 0; at < length; at += SPAN) {
          lanes sum[CHANNELS][VECTORS];
#define EACH                                                                   \
  for (int c = 0; c < CHANNELS; c++)                                           \
    for (int v = 0; v < VECTORS; v++)
          EACH sum[c][v] =
              (lanes){0} + l->bias[top + c < l->out_channels ? top + c : 0];
          const float *weight = weights + (size_t)top * taps;
          for (int t = 0; t < taps; t++, weight += CHANNELS)
            EACH sum[c][v] +=
                weight[c] * *(const lanes *)(image + offset[t] + at + 16 * v);
          EACH *(lanes *)(sums + c * length + at + 16 * v) = sum[c][v];
        }
        for (int c = 0; c < CHANNELS && top + c < l->out_channels; c++)
          for (int y = 0; y < h; y++) {
            float *row = out + ((n * l->out_channels + top + c) * h + y) * w;
#pragma clang loop vectorize(assume_safety) vectorize_predicate(enable)        \
    interleave_count(1)
            for (int x = 0; x < w; x++)
              row[x] = leaky_relu(sums[c * length + y * pitch + x]);
          }
      }
    free(image), free(sums);
  }
  free(weights), free(offset);
}

static double uniform(double lo, double hi) {
  static uint64_t state = 130877;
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

static float *random_tensor(int count, double lo, double hi) {
  float *t = malloc(count * sizeof *t);
  for (int i = 0; i < count; i++)
    t[i] = (float)uniform(lo, hi);
  return t;
}

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  int batch = at_run_time(bench ? 6 : 3);
  int h = at_run_time(bench ? 56 : 19), w = at_run_time(bench ? 56 : 37);
  struct layer l = {.in_channels = at_run_time(bench ? 48 : 7),
                    .out_channels = at_run_time(bench ? 64 : 11),
                    .kernel = at_run_time(3)};
  l.weights = random_tensor(
      l.out_channels * l.in_channels * l.kernel * l.kernel, -0.4, 0.5);
  l.bias = random_tensor(l.out_channels, 0.1, 0.5);
  float *in = random_tensor(batch * l.in_channels * h * w, -0.7, 1.0);
  size_t outputs = (size_t)batch * l.out_channels * h * w;
  float *out = malloc(outputs * sizeof *out);

  double start = now();
  forward(&l, batch, h, w, in, out);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("out", out, outputs);
  free(l.weights);
  free(l.bias);
  free(in);
  free(out);
  return 0;
}
