/* The interface between generated code and the runtime. Users include accel.h.
 *
 * Any change here needs a new ACCEL_ABI_VERSION and a new soname. An object of
 * another version is told to recompile, so each entry point that can come first
 * must go on finding the version where it is. Every member is eight bytes wide,
 * so the emitter lays the structures out as arrays of words. */

#ifndef ACCEL_ABI_H
#define ACCEL_ABI_H

#include "accel/inspection.h"
#include "accel/routines.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ACCEL_ABI_VERSION 2

/* Where a directive stands. Every entry point is given one. */
typedef struct accel_site {
  int64_t abi_version;
  const char *file;
  int64_t line;
} accel_site;

/* ---- What the compiler records about a region ---- */

typedef struct accel_run accel_run;

/* What a CPU kernel may do about arrays that it passes through once. */
enum accel_streaming {
  ACCEL_STREAMING_NONE,
  ACCEL_STREAMING_PREFETCH,
  ACCEL_STREAMING_BYPASS /* Also store around the caches. */
};

/* Runs one block of a CPU or emu kernel. `arguments` points at each argument's
 * value. `place` holds the block's x, y and z, then the grid's, and then an
 * accel_streaming. `shared` is the worker's own memory, of the launch's size,
 * aligned to 64 bytes. */
typedef void accel_block_function(void *const *arguments, const int64_t *place,
                                  void *shared);

typedef struct accel_kernel {
  const char *name; /* Its entry in the PTX. */
  int64_t line;
  int64_t threads[3];
  accel_block_function *function; /* Null for CUDA. */
} accel_kernel;

typedef struct accel_constant {
  const char *name; /* Its symbol in the PTX. */
  void *storage;    /* For emu. */
} accel_constant;

enum accel_program_kind {
  ACCEL_PROGRAM_CPU,
  ACCEL_PROGRAM_EMU,
  ACCEL_PROGRAM_CUDA
};

enum accel_cpu_level {
  ACCEL_CPU_BASELINE, /* Whatever the file itself was compiled for. */
  ACCEL_CPU_X86_64_V3,
  ACCEL_CPU_X86_64_V4
};

/* Whose bits a program's results have. Timing may choose only between versions
 * that agree. */
enum accel_results {
  ACCEL_RESULTS_ORIGINAL, /* Those of the original code. */
  ACCEL_RESULTS_SHARED,   /* Those of the region's other such programs. */
  ACCEL_RESULTS_OWN
};

enum accel_program_flags {
  /* It multiplies doubles on tensor cores, which few GPUs are fast at. */
  ACCEL_PROGRAM_WANTS_FAST_DOUBLES = 1
};

/* A region compiled for one target. Of the programs of a kind, the runtime
 * takes the highest level that the machine has. */
typedef struct accel_program {
  int64_t kind;
  int64_t level; /* An accel_cpu_level, or a compute capability such as 90. */
  int64_t results;
  const char *ptx;
  int64_t kernel_count;
  const accel_kernel *kernels;
  int64_t constant_count;
  const accel_constant *constants;
  /* The host loops and launches. `arrays` holds the device's address of each
   * array's element 0; the host's, for one that is passed by value. */
  void (*host)(accel_run *run, const int64_t *parameters, void *const *arrays,
               int64_t workers);
  const accel_import *imports; /* The routines that it calls, or null. */
  int64_t flags;
  const void *cubin; /* The PTX as machine code for `level`, or null. */
} accel_program;

enum accel_array_flags {
  /* Only the host reads it: a scalar passed by value, or a hoisted load. */
  ACCEL_ARRAY_HOST_ONLY = 1,
  ACCEL_ARRAY_LIVE_OUT = 2,
  /* The user's word that its values on entry do not matter. */
  ACCEL_ARRAY_SKIP_UPLOAD = 4,
  /* It stands for a variable, which the original code uses instead. */
  ACCEL_ARRAY_STAND_IN = 8
};

enum accel_number_kind {
  ACCEL_NUMBER_NONE,
  ACCEL_NUMBER_SIGNED,
  ACCEL_NUMBER_UNSIGNED,
  ACCEL_NUMBER_FLOAT
};

typedef struct accel_array_info {
  const char *name;
  int64_t flags;
  int64_t rank;
  int64_t element_bytes;
  /* What an element consists of, so that ACCEL_VERIFY can compare it. */
  int64_t number_kind;
  int64_t number_bytes;
} accel_array_info;

enum accel_region_flags {
  /* The original code may touch memory that no array names. */
  ACCEL_REGION_TOUCHES_ANYTHING = 1,
  /* Its kernels depend on the floating-point mode, and may raise exceptions. */
  ACCEL_REGION_USES_FLOATS = 2,
  /* It does not matter whether subnormals are flushed to zero. */
  ACCEL_REGION_FAST_MATH = 4,
  /* Its boxes are guesses, which the kernels test; see accel_abandon_flag. */
  ACCEL_REGION_SPECULATES = 8,
  /* If it fails a test, the caller has other kernels to try. */
  ACCEL_REGION_HAS_NEXT_RUNG = 16,
  /* It is refused, but its original code holds regions that are not. */
  ACCEL_REGION_IS_HOST_CONTROL = 32,
  /* That code announces its accesses, so that those regions may keep their
   * arrays on a device. */
  ACCEL_REGION_ANNOUNCES = 64,
  /* It is likely to be sequential, so a test that fails is no fault. */
  ACCEL_REGION_IS_IN_DOUBT = 128,
  /* Nobody has asked for kernels: OpenMP stands behind it, or it is serial. */
  ACCEL_REGION_IS_OPTIONAL = 256,
  /* It is one of OpenMP's loops for the host, so no `update` precedes or
   * follows it. */
  ACCEL_REGION_IS_HOST_LOOP = 512
};

typedef struct accel_region {
  accel_site site;
  int64_t flags;
  const char *refusal;     /* Why it has no program at all, or null. */
  const char *gpu_refusal; /* Why it has none for a GPU, or null. */
  int64_t array_count;
  const accel_array_info *arrays;
  int64_t program_count;
  const accel_program *programs;
  void **cache; /* A word for the runtime's own use, null at first. */
} accel_region;

/* ---- One run of a region ---- */

/* Runs of `bytes` bytes, the first at `offset` from element 0, repeated
 * counts[d] times at the array's strides[d]. Empty if `bytes` is 0. */
typedef struct accel_box {
  int64_t offset;
  int64_t bytes;
  const int64_t *counts;
} accel_box;

typedef struct accel_array {
  void *base; /* Element 0, which need not be valid memory. */
  const int64_t *strides;
  accel_box touched;
  accel_box live_in;
  accel_box written;
  int64_t writes_all; /* Every byte of `written` is certainly written. */
  int64_t readable;   /* Every run of `touched` is known to be readable. */
} accel_array;

/* Spares a region inside host control the calls that only find it too small. */
typedef struct accel_pace {
  /* Generated code counts this down instead of making a request. */
  int64_t skips;
  int64_t last_skips;
} accel_pace;

typedef struct accel_request {
  const accel_region *region;
  const int64_t *parameters;
  /* After a refusal, or with `failed_test` set, only each `base` is valid. */
  const accel_array *arrays;
  const char *failed_test; /* Null if all passed. */
  int64_t if_clause_false;
  /* Estimates: scalar instructions in all and on the critical path; and on a
   * GPU, the launches and that path. */
  int64_t work;
  int64_t span;
  int64_t launches;
  int64_t gpu_span;
  /* Null unless the runtime has to find boxes and dependences itself. */
  accel_inspection *inspection;
  accel_pace *pace; /* May be null. */
} accel_request;

/* With less work, no kernel makes up for the tests on entry and a launch. */
#define ACCEL_LEAST_WORK 3000

/* Returns null unless the runtime is idle: it chooses the device itself,
 * reports nothing, and knows all memory to be the host's and current there.
 * Then a hoisted load needs no preparation but its check. And a run with less
 * than ACCEL_LEAST_WORK needs no request: the result is its `state`, as if
 * accel_region_enter had returned 0. */
void *accel_idle_state(int64_t abi_version);

/* Tests the arrays for overlap, chooses a device and runs the region there.
 * Returns 1 if that is done, and 0 if the caller must run the original code.
 * Either way the caller then passes `state` to accel_region_leave, however it
 * leaves the region. The request need not outlive this call. After a 0, `state`
 * is null if the next rung is to be tried instead. */
int accel_region_enter(const accel_request *request, void **state);
void accel_region_leave(void **state);

/* After a 0: whether OpenMP's version of the loop is to run, and not the serial
 * code. */
int accel_region_declines(void **state);

/* After a 1, lets the original code run the iterations that are left. */
void accel_region_yield(const accel_request *request, void **state);

/* Returns where a hoisted load finds the current value of these bytes: at
 * `address`, or in the 16 bytes of `room` if they are in CUDA's memory. Returns
 * null if `check` is set and they are not readable. */
const void *accel_prepare_load(const void *address, int64_t bytes, int check,
                               void *room);

/* ---- Called by a program's host code. After a failure these do nothing. ----
 */

/* `grid` has three sizes, and may be empty. */
void accel_launch(accel_run *run, int64_t kernel, const int64_t *grid,
                  int64_t shared_bytes, void *const *arguments, int64_t work);
/* Uninitialised device memory, aligned to 256 bytes. */
void *accel_allocate(accel_run *run, int64_t bytes);
void accel_release(accel_run *run, void *address);
/* Host to device, for arguments past the size that a launch can carry. */
void accel_upload(accel_run *run, void *to, const void *from, int64_t bytes);
/* Device memory to one of the program's constants. */
void accel_set_constant(accel_run *run, int64_t constant, int64_t offset,
                        const void *from, int64_t bytes);

/* Returns which variant of a kernel to launch: `usual`, or another whose bit is
 * set in `rivals`. All give the same results. `choice` numbers the kernel in
 * its program, and `shape` is a hash of its sizes. accel_end_variant follows
 * the variant's launches. */
int64_t accel_begin_variant(accel_run *run, int64_t choice, int64_t shape,
                            int64_t usual, int64_t rivals);
void accel_end_variant(accel_run *run);

/* 32 bits of device memory, at first 0. If a kernel sets them, the runtime
 * undoes all that the run has written, and the original code runs instead. */
void *accel_abandon_flag(accel_run *run);

/* ---- Data directives ---- */

enum accel_data_action {
  ACCEL_DATA_ENTER_TO,
  ACCEL_DATA_ENTER_ALLOC,
  ACCEL_DATA_EXIT_FROM,
  ACCEL_DATA_EXIT_RELEASE,
  ACCEL_DATA_UPDATE_TO,
  ACCEL_DATA_UPDATE_FROM,
  ACCEL_DATA_NOTHING,
  /* The bits that hold one of those. The rest modify an entry or an exit. */
  ACCEL_DATA_ACTION = 15,
  /* OpenACC's `enter data` and `exit data`, which no scope's count sees. */
  ACCEL_DATA_DYNAMIC = 16,
  /* An exit that drops all such references, or without that flag all. */
  ACCEL_DATA_FINAL = 32,
  /* A scope that maps nothing new. */
  ACCEL_DATA_IF_PRESENT = 64,
  /* An entry that fills what it newly maps with zeros. */
  ACCEL_DATA_ZERO = 128
};

/* As an element's size, says that the elements are pointers. Another shape
 * follows, which is what each leads to; its address is an offset. */
#define ACCEL_ROW_POINTERS (-1)

/* Acts on one section. `shape` holds the address of its first element, the
 * element's size, the rank, then a length and a stride in bytes for each
 * dimension, outermost first. */
void accel_data(int64_t abi_version, const char *file, int64_t line,
                const char *name, int64_t action, const int64_t *shape);

/* The words of a record, which lives on the stack while a scope is in force. */
#define ACCEL_SCOPE_WORDS 16

/* Maps a section until accel_scope_end, which applies `on_exit` to it. If
 * `unwinds` is set, a longjmp or a thread's exit that abandons `record` does
 * the same; the record must then be below any frame that setjmp has saved. */
void accel_scope_begin(int64_t abi_version, const char *file, int64_t line,
                       const char *name, int64_t *record, int64_t unwinds,
                       int64_t on_entry, int64_t on_exit, const int64_t *shape);
void accel_scope_end(int64_t *record);

/* Of the mapping that holds `address`: the bytes from there to its end if
 * `after` is set, and otherwise from its start to there. 0 if there is none. */
int64_t accel_mapped_bytes(const void *address, int after);

/* The address to use for `host` inside `use_device_ptr`, which is a scope. */
void *accel_begin_device_pointer(int64_t abi_version, const char *file,
                                 int64_t line, const char *name,
                                 int64_t *record, int64_t unwinds,
                                 const void *host, int64_t may_be_unmapped);

/* ---- Scopes in which arrays stay on a device with no directive ---- */

/* The words of a record on the stack, of which the first starts as 0. */
#define ACCEL_RESIDENCE_WORDS 6

void accel_residence_begin(int64_t *record);
/* Copies back. It does nothing unless `record` has begun the thread's outermost
 * scope, or is null. */
void accel_residence_end(int64_t *record);
/* Waits for the kernels that the scope has queued. */
void accel_residence_wait(void);

/* ---- OpenACC and OpenMP ---- */

/* memmove, for memory that may be mapped or a GPU's. */
void accel_copy(void *to, const void *from, int64_t bytes);
/* Memory for a private section, which is a copy unless `original` is null. */
void *accel_private_begin(const void *original, int64_t bytes);
void accel_private_end(void **copy);

/* A bit for each acc_device_t that acc_on_device is true of in a region. */
int accel_openacc_device_types(void);

enum accel_openmp_kind {
  ACCEL_OPENMP_FORKS, /* `parallel for`, and its like. */
  ACCEL_OPENMP_JOINS, /* `for`, which all the threads of a team come to. */
  ACCEL_OPENMP_TARGET
};

/* Returns whether this thread is to enter the loop's region, whose kernels then
 * run on OpenMP's threads. In a team one does, if all pass the same `values`.
 */
int accel_openmp_begin(int64_t kind, const int64_t *values, int64_t count);
/* Follows either result. Returns whether OpenMP's version is to run, which the
 * thread that has entered the region decides for all. */
int accel_openmp_end(int declined);
/* `taskwait`, if there is mapped data on a device. */
void accel_openmp_await_for_device(void);
/* `taskwait`, for a loop with `depend`. In a team, whose tasks may be waiting
 * for this thread, it returns 0 instead. */
int accel_openmp_await_dependences(void);
/* Leaves all mapped data to host code that does not announce its accesses. */
void accel_openmp_fetch(void);

/* ---- Called by the host code of a file that has data directives ---- */

typedef struct accel_watched {
  /* Not 0 while anything is mapped. */
  int64_t mappings;
  /* Not 0 while mapped data is on a device. Each run there changes it. */
  int64_t devices;
} accel_watched;

/* While `devices` is 0, the calls below may be skipped. A release goes by
 * `mappings` instead. */
extern accel_watched accel_watch;

enum accel_host_action {
  ACCEL_HOST_READ,
  ACCEL_HOST_WRITE,  /* Of every byte. */
  ACCEL_HOST_WROTE,  /* The same, when it has just been made. */
  ACCEL_HOST_MODIFY, /* May read and may write. */
  ACCEL_HOST_RELEASE /* The memory's life ends or starts here. */
};

/* Sizes that the runtime works out. */
#define ACCEL_REST_OF_MAPPING (-1)
#define ACCEL_HEAP_BLOCK (-2)

/* Announces an access to `count` runs of `bytes`, which are `stride` apart. */
void accel_host_access(const void *start, int64_t bytes, int64_t count,
                       int64_t stride, int64_t action);

/* Follows a call of `callee`, in another file, that was handed `pointer`.
 * `devices` is accel_watch's from before the call. `awaits_update` says that an
 * `update to` may come before the next region. */
void accel_host_handed(const char *file, int64_t line, const char *callee,
                       const void *pointer, int64_t devices,
                       int64_t awaits_update);

#ifdef __cplusplus
}
#endif

#endif
