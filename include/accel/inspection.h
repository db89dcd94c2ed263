/* The part of abi.h's interface through which generated code describes a loop
 * that only the runtime can prove parallel.
 *
 * A survey is constant, and gives the loop's addresses as linear functions of
 * its counters. Counter 0 numbers the loop's own iterations, and counter d
 * those of a loop d levels inside it; all start from 0. What is not linear,
 * such as a subscript from a table, is found by scanning: running a copy of the
 * loop that computes nothing else. */

#ifndef ACCEL_INSPECTION_H
#define ACCEL_INSPECTION_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ACCEL_MOST_COUNTERS 7
#define ACCEL_MOST_PARALLEL_LOOPS 3

/* 2 * c stands for the constant c, and 2 * i + 1 for the run's values[i]. */
typedef int64_t accel_operand;

typedef struct accel_form {
  accel_operand constant;
  accel_operand factors[ACCEL_MOST_COUNTERS];
} accel_form;

/* Code computes in narrow or unsigned types. A form is equal to what it
 * computes only while some other forms stay within these bounds. */
typedef struct accel_limit {
  accel_form value;
  int64_t least;
  int64_t greatest;
} accel_limit;

enum accel_guard_kind {
  ACCEL_GUARD_NONNEGATIVE,
  ACCEL_GUARD_NONZERO,
  /* Nonnegative, and the test of a loop: its limits need only hold where it
   * passes. */
  ACCEL_GUARD_LOOP
};

/* A condition that holds wherever some code runs. */
typedef struct accel_guard {
  int64_t outer; /* An earlier guard that holds there too, or -1. */
  int64_t kind;
  int64_t depth; /* Of the loop whose test it is. */
  accel_form value;
  int64_t first_limit;
  int64_t limit_count;
} accel_guard;

enum accel_access_flags {
  ACCEL_ACCESS_WRITES = 1,
  /* It is made wherever its guards hold. */
  ACCEL_ACCESS_CERTAIN = 2,
  /* Not even its own iteration may write these bytes, or if it is a write,
   * touch them: the compiler has moved it, or the scan relies on it. */
  ACCEL_ACCESS_EXCLUSIVE = 4,
  /* A scan makes it. */
  ACCEL_ACCESS_STEERS = 8,
  /* Its inner parallel loops take one element each, in order. So it may meet
   * another such access in exactly the same bytes. */
  ACCEL_ACCESS_ELEMENTWISE = 16,
  /* No access, but a path that kernels do not have. */
  ACCEL_ACCESS_RARE_PATH = 32,
  /* It is exclusive for a reason that `independent` does not answer. */
  ACCEL_ACCESS_MOVED = 64,
  /* Its address comes from a table of pointers. */
  ACCEL_ACCESS_INDIRECT = 128,
  /* Its limits say that no value passes between iterations in an array of which
   * each has a copy. */
  ACCEL_ACCESS_SCRATCH = 256,
  /* It is part of an atomic sum of integers, which may meet those of its array.
   */
  ACCEL_ACCESS_COMMUTES = 512
};

/* With no bytes, it only says that its limits must hold. */
typedef struct accel_access {
  const char *name;
  int64_t array; /* In the request; -1 if only the host makes it. */
  int64_t flags;
  int64_t guard; /* The innermost, or -1. */
  accel_form address;
  accel_operand bytes;
  /* If not -1, a scanned value that is multiplied by `scale` and added. The
   * address then does not use counter 0. */
  int64_t scanned;
  int64_t scale;
  int64_t first_limit;
  int64_t limit_count;
} accel_access;

enum accel_survey_flags {
  /* The user's word that the iterations are independent. */
  ACCEL_SURVEY_INDEPENDENT = 1,
  /* The loop also makes accesses that are not listed. */
  ACCEL_SURVEY_INCOMPLETE = 2,
  /* Kernels may run iterations that the loop never reaches. */
  ACCEL_SURVEY_OVERRUNS = 4
};

typedef struct accel_trace accel_trace;

typedef struct accel_survey {
  int64_t flags;
  int64_t parallel_loops; /* The counters below this run in any order. */
  int64_t parameter_count;
  int64_t value_count;
  /* The arrays from here on have only a base, until the runtime finds more. */
  int64_t first_array;
  const accel_limit *limits;
  int64_t guard_count;
  const accel_guard *guards;
  int64_t access_count;
  const accel_access *accesses;
  int64_t scanned_count;
  /* Stores the least and the greatest of each scanned value, for these
   * iterations. The least is the greater if it has none. */
  void (*scan)(const void *frame, int64_t begin, int64_t end, int64_t *bounds);
  /* Calls accel_trace_values for the scanned values of one iteration. */
  void (*trace)(const void *frame, int64_t iteration, accel_trace *into);
  /* The first iteration that takes a rare path, or `end`. May be null. */
  int64_t (*find)(const void *frame, int64_t begin, int64_t end);
} accel_survey;

/* One run. The request's first parameters are `begin` and `end`. */
typedef struct accel_inspection {
  const accel_survey *survey;
  const int64_t *values;
  /* It starts with a word for each array from first_array on: what kernels add
   * to its addresses on the host. */
  int64_t *frame;
  /* The iterations to run. The runtime lowers `end` to leave out a rare path.
   */
  int64_t begin;
  int64_t end;
  /* Whether the loop ends there, and so the original code touches no more. */
  int64_t is_whole;
  /* The runtime's: the array whose box holds each of those arrays, or null. */
  const int64_t *owners;
} accel_inspection;

void accel_trace_values(accel_trace *into, int64_t scanned, int64_t least,
                        int64_t greatest);

enum accel_comparison {
  ACCEL_COMPARE_LESS,
  ACCEL_COMPARE_LESS_EQUAL,
  ACCEL_COMPARE_EQUAL,
  ACCEL_COMPARE_NOT_EQUAL
};

/* Returns a count of the first iterations k in which `left + k * left_step`
 * compares so with `right + k * right_step`, in integers of these bits. The
 * count stops before either side wraps, and is at most ACCEL_MOST_ITERATIONS.
 */
int64_t accel_count(int64_t comparison, int64_t bits, int64_t is_signed,
                    int64_t left, int64_t left_step, int64_t right,
                    int64_t right_step);
#define ACCEL_MOST_ITERATIONS ((int64_t)1 << 48)

#ifdef __cplusplus
}
#endif

#endif
