// Runs a test's kernels at sizes around those of vectors, tiles and panels, and
// prints a hash of every byte of their arrays.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL(name)                                                           \
  static void name(int n, double a[n + 1][n + 1], double b[n + 1][n + 1],      \
                   double c[n + 1][n + 1])

typedef void Kernel(int n, double a[*][*], double b[*][*], double c[*][*]);

static void runAtSize(Kernel *kernel, int n) {
  size_t count = (size_t)(n + 1) * (size_t)(n + 1);
  double *all = malloc(3 * count * sizeof *all);
  // Small integers, whose sums are exact in any order, on a heavy diagonal.
  for (size_t i = 0; i < 3 * count; i++)
    all[i] =
        i % count % (size_t)(n + 2) ? (double)(i * 7919 % 13) - 6 : 8 * n + 8;
  kernel(n, (void *)all, (void *)(all + count), (void *)(all + 2 * count));
  uint64_t hash = 0;
  for (size_t i = 0; i < 3 * count; i++) {
    uint64_t bits;
    memcpy(&bits, &all[i], sizeof bits);
    hash = (hash ^ bits ^ hash >> 29) * 0x100000001b3;
  }
  printf("%d: %llx\n", n, (unsigned long long)hash);
  free(all);
}

#define RUN(...)                                                               \
  int main(void) {                                                             \
    Kernel *kernels[] = {__VA_ARGS__};                                         \
    int sizes[] = {0, 1, 2, 7, 24, 25, 63, 130, 281};                          \
    for (size_t k = 0; k < sizeof kernels / sizeof *kernels; k++)              \
      for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++)                \
        runAtSize(kernels[k], sizes[s]);                                       \
  }
