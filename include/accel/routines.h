/* The part of abi.h's interface through which kernels find the functions that
 * `#pragma accel routine` marks.
 *
 * The file that defines a routine exports an accel_routine under a symbol of
 * its own. Each caller refers to that symbol weakly, so the linker brings it
 * from wherever it finds the function, and does not miss it if it is absent. */

#ifndef ACCEL_ROUTINES_H
#define ACCEL_ROUTINES_H

#include <stdint.h>

/* A routine, as a caller sees it. A list of these ends with a null name. */
typedef struct accel_import {
  const char *name;
  /* A hash of its type and of ACCEL_ABI_VERSION. */
  int64_t signature;
  const void *function;
  const struct accel_routine *definition; /* May be null. */
} accel_import;

enum accel_routine_flags {
  /* It follows, stores or returns pointers. Otherwise it touches only its own
   * memory, constants and the objects that its arguments point into. */
  ACCEL_ROUTINE_INDIRECT = 1,
  /* Its PTX may give other bits than its native code. */
  ACCEL_ROUTINE_INEXACT = 2,
  /* It may throw or end the program, and do anything on the way. */
  ACCEL_ROUTINE_LEAVES = 4
};

typedef struct accel_routine {
  int64_t signature; /* This stays first in every version. */
  /* The body beside this record, even if the linker has chosen another. */
  const void *function;
  int64_t flags;
  const char *ptx;             /* To be appended to a module that calls it. */
  const char *gpu_refusal;     /* Why there is none, or null. */
  const accel_import *imports; /* May be null. */
} accel_routine;

#endif
