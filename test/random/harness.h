// The start of each random program: helpers for its regions, and harness.c.

#include <complex.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define rotation (0.5 + 0.75 * I)

typedef double complex complex_t;
typedef struct {
  float x;
  int k;
  double y;
} cell_t;

static inline int quantize(double x) {
  return x > -7 && x < 7 ? (int)(x * 16) : 3;
}

static inline double blend(double a, double b) {
  if (a < b)
    return 0.5 * (a + b);
  return b - 0.125;
}

static inline void accumulate(double *to, double x) { *to = 0.5 * *to + x; }

static inline cell_t advanced(cell_t c, float step) {
  return (cell_t){c.x + step, c.k ^ 5, c.y * 0.5};
}

// Optimising the code around a region would take time, and test nothing.
#define DRIVER __attribute__((optnone, noinline))
// The value for this run, hidden from the optimiser.
#define PICK(...) ((volatile long[]){__VA_ARGS__})[run]
#define FILL(a, layout) fill((char *)a##_p, a##_n * sizeof *a##_p, layout)
#define RECORD(v, layout) record(#v, layout, &(__typeof__(v)){v}, sizeof v)
#define RECORD_ARRAY(a, layout) record(#a, layout, a##_p, a##_n * sizeof *a##_p)
#define LEND(a)                                                                \
  void *a##_home = a##_p;                                                      \
  a##_p = lend(a##_p, a##_n * sizeof *a##_p)
#define RECLAIM(a) a##_p = reclaim(a##_home, a##_p, a##_n * sizeof *a##_p)

void begin(int run);
// Memory that lies against a faulting page, at its end or at its start.
void *allocate(size_t bytes);
void release(void *memory, size_t bytes);
// A copy in CUDA's memory if $LEND_TO_CUDA is set, and otherwise `home`.
void *lend(void *home, size_t bytes);
// Brings such a copy back, and returns `home`.
void *reclaim(void *home, void *lent, size_t bytes);
void fill(char *at, size_t bytes, const char *layout);
void record(const char *name, const char *layout, const void *data,
            size_t bytes);

// Each source file defines this, to run the program that has that seed.
void run_program(long seed);
