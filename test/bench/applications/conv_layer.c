// Forward pass of a zero-padded NCHW convolution layer with bias and a leaky ReLU.
// tolerance: 1e-4

#include "timing.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct layer {
  int in_channels, out_channels, kernel;
  float *weights, *bias;
};

static inline float leaky_relu(float v) { return v > 0.0f ? v : 0.1f * v; }

static void forward(const struct layer *l, int batch, int h, int w,
                    const float *in, float *out) {
  const int k = l->kernel, pad = k / 2;
#pragma accel
#pragma omp parallel for collapse(2)
  for (int n = 0; n < batch; n++)
    for (int oc = 0; oc < l->out_channels; oc++)
      for (int y = 0; y < h; y++)
#pragma omp simd
        for (int x = 0; x < w; x++) {
          float sum = l->bias[oc];
          for (int ic = 0; ic < l->in_channels; ic++)
            for (int ky = 0; ky < k; ky++)
              for (int kx = 0; kx < k; kx++) {
                int iy = y + ky - pad, ix = x + kx - pad;
                if (iy >= 0 && iy < h && ix >= 0 && ix < w)
                  sum += l->weights[((oc * l->in_channels + ic) * k + ky) * k +
                                    kx] *
                         in[((n * l->in_channels + ic) * h + iy) * w + ix];
              }
          out[((n * l->out_channels + oc) * h + y) * w + x] = leaky_relu(sum);
        }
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
