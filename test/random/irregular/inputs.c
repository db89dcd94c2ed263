// Gives irregular programs their tables, rows and lists.

#include "inputs.h"

typedef struct {
  const char *name, *layout;
  char *start;
  size_t bytes;
} block_t;

static block_t blocks[256];
static int block_count;
static uint64_t state;

static long below(long limit) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return limit > 0 ? (long)(state >> 33) % limit : 0;
}

static size_t size_of(const char *layout) {
  size_t bytes = 0;
  for (; *layout; layout++)
    bytes += strchr("dqQ", *layout)   ? 8
             : strchr("fiI", *layout) ? 4
             : strchr("hH", *layout)  ? 2
                                      : 1;
  return bytes;
}

// A block without a layout is not printed.
static void *add_block(const char *name, const char *layout, size_t bytes) {
  if (block_count == sizeof blocks / sizeof *blocks)
    abort();
  blocks[block_count] = (block_t){name, layout, allocate(bytes), bytes};
  return blocks[block_count++].start;
}

void start_run(int run, const char *intent) {
  begin(run);
  state = run;
  fprintf(stderr, "run %d is meant to %s\n", run, intent);
}

// The next run gets many of the same addresses, with other contents.
void end_run(void) {
  for (block_t *each = blocks; each < blocks + block_count; each++) {
    if (each->layout)
      record(each->name, each->layout, each->start, each->bytes);
    release(each->start, each->bytes);
  }
  block_count = 0;
}

void *zeros(const char *name, const char *layout, long count) {
  return add_block(name, layout, count * size_of(layout));
}

void *numbers(const char *name, const char *layout, long count) {
  char *start = zeros(name, layout, count);
  fill(start, count * size_of(layout), layout);
  return start;
}

void *pointers(long count) { return add_block(0, 0, count * sizeof(void *)); }

// Frees `values`, and keeps their low bytes.
static void *narrowed(const char *name, const char *layout, long count,
                      long *values) {
  char *start = zeros(name, layout, count);
  for (long k = 0; k < count; k++)
    memcpy(start + k * size_of(layout), &values[k], size_of(layout));
  free(values);
  return start;
}

void *subscripts(const char *name, const char *layout, long count, long limit) {
  long *values = calloc(count + 1, sizeof *values);
  for (long k = 0; k < count; k++)
    values[k] = below(limit);
  return narrowed(name, layout, count, values);
}

static long *any_order(long count) {
  long *values = calloc(count + 1, sizeof *values), kind = below(4);
  for (long k = 0; k < count; k++) {
    long other = kind < 2 ? k : below(k + 1);
    values[k] = values[other];
    values[other] = kind == 1 ? count - 1 - k : k;
  }
  return values;
}

void *permutation(const char *name, const char *layout, long count) {
  return narrowed(name, layout, count, any_order(count));
}

void *offsets(const char *name, const char *layout, long count) {
  long *values = calloc(count + 1, sizeof *values);
  for (long k = 0; k < count; k++)
    values[k + 1] = values[k] + below(5);
  return narrowed(name, layout, count + 1, values);
}

// Now and then, faulting pages lie between the first rows and the rest.
void *rows(const char *name, const char *layout, long count, long width,
           const int *lengths) {
  char **table = pointers(count), *at = 0;
  long *order = any_order(count), gap = below(3);
  long split = below(16) ? 0 : count / 2;
  for (long k = 0; k < count; k++) {
    if (k == 0 || k == split)
      at = numbers(name, layout, (count - k) * (width + gap) + 1);
    table[order[k]] = at;
    at += ((lengths ? lengths[order[k]] : width) + gap) * size_of(layout);
  }
  free(order);
  return table;
}

link_t **lists(const char *name, long count) {
  link_t **heads = pointers(count);
  link_t *fresh = add_block(name, 0, 3 * count * sizeof *fresh);
  for (long k = 0; k < 3 * count; k++)
    if (below(3)) {
      fresh[k] = (link_t){heads[k % count], (double)below(64) / 64};
      heads[k % count] = &fresh[k];
    }
  return heads;
}

double damped_elsewhere(double x) { return x / (1 + x * x); }
void store_elsewhere(double *to, double x) { *to = 0.5 * *to + x; }
