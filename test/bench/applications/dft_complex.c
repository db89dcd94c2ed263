// Direct Fourier transform of unevenly sampled complex data, written with C99 complex arithmetic.
// tolerance: 1e-8

#include "timing.h"

#include <complex.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TWO_PI 6.283185307179586

static void transform(int samples, const double *when,
                      const double complex *signal, int modes,
                      double complex *spectrum, double *power) {
#pragma accel
#pragma omp parallel for
  for (int k = -modes; k <= modes; k++) {
    double complex sum = 0;
    for (int j = 0; j < samples; j++)
      sum += signal[j] * cexp(-TWO_PI * I * k * when[j]);
    sum /= samples;
    spectrum[k + modes] = sum;
    power[k + modes] = creal(sum * conj(sum));
  }
}

static double uniform(double lo, double hi) {
  static uint64_t state = 217986;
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

int main(int argc, char **argv) {
  int bench = argc > 1 && strcmp(argv[1], "bench") == 0;
  int samples = at_run_time(bench ? 5000 : 613),
      modes = at_run_time(bench ? 2500 : 389);
  size_t bins = 2 * modes + 1;
  double *when = malloc(samples * sizeof *when),
         *power = malloc(bins * sizeof *power);
  double complex *signal = malloc(samples * sizeof *signal);
  double complex *spectrum = malloc(bins * sizeof *spectrum);

  for (int j = 0; j < samples; j++) {
    when[j] = (j + uniform(0.1, 0.9)) / samples;
    double re = uniform(-1.0, 2.0), im = uniform(-2.0, 1.0);
    signal[j] = re + im * I;
  }

  double start = now();
  transform(samples, when, signal, modes, spectrum, power);
  if (bench)
    fprintf(stderr, "seconds: %.6f\n", now() - start);

  report("spectrum", (double *)spectrum, 2 * bins);
  report("power", power, bins);
  free(when);
  free(power);
  free(signal);
  free(spectrum);
  return 0;
}
