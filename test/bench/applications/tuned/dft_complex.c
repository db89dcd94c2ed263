// Direct Fourier transform with one mode in each SIMD lane and an inlined sine and cosine that
// share their range reduction. Sums keep their order; the last bits differ.
// tolerance: 1e-8

#include "../timing.h"

#include <complex.h>
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TWO_PI 6.283185307179586

#ifndef LANES
#define LANES 16
#endif
typedef double lanes
    __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef uint64_t bits __attribute__((vector_size(8 * LANES)));

#define INLINE __attribute__((always_inline)) static inline
#define ROUNDER 0x1.8p52
#define PICK(test, a, b)                                                       \
  (lanes)(((bits)(test) & (bits)(a)) | (~(bits)(test) & (bits)(b)))
#define POLYNOMIAL(c, x) polynomial(c, sizeof c / sizeof *c, x)
#pragma clang diagnostic ignored "-Wpsabi"

INLINE lanes polynomial(const double *c, int count, lanes x) {
  lanes sum = c[count - 1] * x + c[count - 2];
#pragma unroll
  for (int i = count - 3; i >= 0; i--)
    sum = sum * x + c[i];
  return sum;
}

// Of an angle in whole turns.
INLINE void sine_and_cosine(lanes turns, lanes *sine, lanes *cosine) {
  static const double odd[] = {
      1.0,
      -0.16666666666666666,
      0.008333333333333333,
      -0.0001984126984126984,
      2.7557319223985893e-06,
      -2.505210838544172e-08,
      1.6059043836821613e-10,
      -7.647163731819816e-13,
  };
  static const double even[] = {
      1.0,
      -0.5,
      0.041666666666666664,
      -0.001388888888888889,
      2.48015873015873e-05,
      -2.755731922398589e-07,
      2.08767569878681e-09,
      -1.1470745597729725e-11,
      4.779477332387385e-14,
  };
  lanes shifted = turns * 4.0 + ROUNDER,
        r = (turns - 0.25 * (shifted - ROUNDER)) * TWO_PI;
  lanes s = r * POLYNOMIAL(odd, r * r), c = POLYNOMIAL(even, r * r);
  bits quarter = (bits)shifted;
  *sine = (lanes)((bits)PICK((quarter & 1) != 0, c, s) ^ (quarter >> 1 << 63));
  *cosine = (lanes)((bits)PICK((quarter & 1) != 0, s, c) ^
                    ((quarter + 1) >> 1 << 63));
}

static void transform(int samples, const double *when,
                      const double complex *signal, int modes,
                      double complex *spectrum, double *power) {
#pragma omp parallel for
  for (int first = -modes; first <= modes; first += LANES) {
    lanes k, re = {0}, im = {0}, s, c;
    for (int l = 0; l < LANES; l++)
      k[l] = first + l;
    for (int j = 0; j < samples; j++) {
      sine_and_cosine(k * -when[j], &s, &c);
      re += creal(signal[j]) * c - cimag(signal[j]) * s;
      im += creal(signal[j]) * s + cimag(signal[j]) * c;
    }
    for (int l = 0; l < LANES && first + l <= modes; l++) {
      double complex sum = (re[l] + im[l] * I) / samples;
      spectrum[first + l + modes] = sum;
      power[first + l + modes] = creal(sum * conj(sum));
    }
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
