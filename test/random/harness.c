// Gives random programs their data, and prints what they leave.

#include "harness.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int current_run;
static uint64_t state;

void begin(int run) {
  current_run = run;
  state = run;
}

// QEMU 7.2 reads 16 bytes for an operand of cvtdq2pd, which has 8.
static size_t slack(void) { return getenv("IS_EMULATED") ? 16 : 0; }

void *allocate(size_t bytes) {
  bytes += slack();
  size_t page = sysconf(_SC_PAGESIZE), size = (bytes / page + 1) * page;
  char *start =
      mmap(0, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(start + page, size, PROT_READ | PROT_WRITE);
  return start + page + (current_run == 2 ? 0 : size - bytes);
}

void release(void *memory, size_t bytes) {
  bytes += slack();
  size_t page = sysconf(_SC_PAGESIZE), size = (bytes / page + 1) * page;
  char *first = (char *)memory - (current_run == 2 ? 0 : size - bytes);
  munmap(first - page, size + 2 * page);
}

static void *driver, *stream;

// Every argument is a pointer, a size or a small number. The stream comes last.
static void cuda(const char *name, uintptr_t a, uintptr_t b, uintptr_t c) {
  int (*function)(uintptr_t, uintptr_t, uintptr_t, void *) =
      dlsym(driver, name);
  if (function(a, b, c, stream) != 0) {
    fprintf(stderr, "error: %s has failed\n", name);
    exit(1);
  }
}

void *lend(void *home, size_t bytes) {
  if (!driver && getenv("LEND_TO_CUDA")) {
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    uintptr_t context = 0;
    cuda("cuInit", 0, 0, 0);
    cuda("cuDevicePrimaryCtxRetain", (uintptr_t)&context, 0, 0);
    cuda("cuCtxPushCurrent_v2", context, 0, 0);
    cuda("cuStreamCreate", (uintptr_t)&stream, 0, 0);
  }
  void *lent = home;
  if (driver) {
    cuda("cuMemAlloc_v2", (uintptr_t)&lent, bytes, 0);
    cuda("cuMemcpyHtoDAsync_v2", (uintptr_t)lent, (uintptr_t)home, bytes);
    cuda("cuStreamSynchronize", (uintptr_t)stream, 0, 0);
  }
  return lent;
}

void *reclaim(void *home, void *lent, size_t bytes) {
  if (lent != home) {
    cuda("cuMemcpyDtoHAsync_v2", (uintptr_t)home, (uintptr_t)lent, bytes);
    cuda("cuStreamSynchronize", (uintptr_t)stream, 0, 0);
    cuda("cuMemFree_v2", (uintptr_t)lent, 0, 0);
  }
  return home;
}

#define PUT(code, type, value)                                                 \
  if (*field == code) {                                                        \
    memcpy(at, &(type){value}, sizeof(type));                                  \
    at += sizeof(type);                                                        \
  }

void fill(char *at, size_t bytes, const char *layout) {
  for (char *end = at + bytes; at < end;)
    for (const char *field = layout; *field; field++) {
      state = state * 6364136223846793005u + 1442695040888963407u;
      int small = (int)(state >> 53) - 1024;
      PUT('d', double, small / 1024.0 * 0.9)
      PUT('f', float, small / 1000.0f)
      PUT('q', int64_t, small)
      PUT('Q', uint64_t, state)
      PUT('i', int, small)
      PUT('I', unsigned, state >> 32)
      PUT('h', short, small)
      PUT('b', int8_t, small)
      PUT('B', uint8_t, small)
    }
}

void record(const char *name, const char *layout, const void *data,
            size_t bytes) {
  printf("%d %s %s %zu\n", current_run, name, layout, bytes);
  fwrite(data, 1, bytes, stdout);
}

int main(int count, char **arguments) {
  for (int k = 1; k < count; k++)
    run_program(strtol(arguments[k], 0, 10));
  return 0;
}
