// The start of each irregular program: helpers for its loops, and inputs.c.

#include "../harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Prints an empty record, whose name holds the number.
#define SAY(number) printf("0 said%ld B 0\n", (long)(number))

typedef struct link {
  struct link *next;
  double value;
} link_t;

static inline uint64_t plus(uint64_t a, uint64_t b) { return a + b; }
static inline void add_to(uint64_t *sum, uint64_t x) { *sum += x; }
static inline int larger(int a, int b) { return a > b ? a : b; }

static inline void lower(int *least, int x) {
  if (x < *least)
    *least = x;
}

static inline double iterated(double x) {
  double y = x;
  for (int k = 0; k < 12; k++)
    y = 0.25 * y + x / (2 + y * y);
  return y;
}

// Kernels cannot see into these.
double damped_elsewhere(double x);
void store_elsewhere(double *to, double x);

// A run's inputs last from start_run to end_run, which prints their contents.
void start_run(int run, const char *intent);
void end_run(void);

// Small numbers of the type that `layout` names.
void *numbers(const char *name, const char *layout, long count);
void *zeros(const char *name, const char *layout, long count);
// Numbers from 0 to limit - 1.
void *subscripts(const char *name, const char *layout, long count, long limit);
// The numbers from 0 to count - 1: rising, falling or shuffled.
void *permutation(const char *name, const char *layout, long count);
// count + 1 numbers that rise from 0 in steps of 0 to 4.
void *offsets(const char *name, const char *layout, long count);
// Pointers to disjoint rows of `width` numbers, or of `lengths` if it is given.
// One more number can be reached after each row.
void *rows(const char *name, const char *layout, long count, long width,
           const int *lengths);
// The heads of disjoint lists of 0 to 3 links.
link_t **lists(const char *name, long count);
// Null pointers. Addresses differ between builds, so they are not printed.
void *pointers(long count);
