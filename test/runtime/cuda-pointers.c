// A region that is given CUDA's pointers and cannot run on the GPU computes the
// same in the device's memory as the plain program does in the host's.
//
// REQUIRES: ptxas
// RUN: %driver
// DEFINE: %{files} = -w %cuda-include %s %S/Inputs/step.c %t.driver/libcuda.so.1
// RUN: %clang %{files} -o %t.plain
// RUN: %accel-cc -O1 %{files} -o %t
// RUN: %cc %{files} -o %t.cpu
// DEFINE: %{run} = env LD_LIBRARY_PATH=%t.driver ACCEL_NUM_THREADS=2
// RUN: %{run} %t.plain > %t.expected
//
// The stand-in refuses PTX, so every region falls back.
// RUN: %{run} %t | diff %t.expected -
// RUN: %{run} ACCEL_DEVICE=cuda,cpu %t | diff %t.expected -
// RUN: %{run} ACCEL_DEVICE=cpu %t | diff %t.expected -
// RUN: %{run} ACCEL_DEVICE=cpu ACCEL_VERIFY=1 %t | diff %t.expected -
// RUN: %{run} ACCEL_DEVICE=host %t | diff %t.expected -
// RUN: %{run} ACCEL_DEVICE=emu %t.cpu | diff %t.expected -
// RUN: %{run} %t.cpu 2>&1 | grep -v driver: | diff %t.expected -
//
// Where the host cannot map the addresses, only kernels can follow them.
// RUN: not %{run} FOREIGN_ADDRESSES=1 ACCEL_DEVICE=cpu %t > %t.out 2> %t.err
// RUN: head -n 2 %t.expected | diff - %t.out
// RUN: FileCheck %s < %t.err
// CHECK: error: 'out' is in CUDA's memory, at an address that the host cannot map, {{.*}}: 'out' is written and overlaps 'in'

#include "Inputs/driver.h"
#include "Inputs/show.h"

#include <assert.h>
#include <cuda.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

// Small arrays share a page; a large one takes several chunks.
enum { N = 100, Large = 3 << 20 };
static unsigned wanted[N], sums[N];

void step(int n, unsigned *out, const unsigned *in);

#ifdef _ACCEL
static unsigned *allocate(int n) {
  CUdeviceptr start;
  cuMemAlloc(&start, n * sizeof(unsigned));
  return (unsigned *)start;
}

// Also checks that the host has lost its access again.
static unsigned *bytesOf(unsigned *array) {
  int ends[2];
  assert(pipe(ends) == 0 && write(ends[1], array, 1) == -1);
  close(ends[0]), close(ends[1]);
  return contentsOf(array);
}
#else
static unsigned *allocate(int n) { return calloc(n, sizeof(unsigned)); }
static unsigned *bytesOf(unsigned *array) { return array; }
#endif

static unsigned *filled(int n, unsigned seed) {
  unsigned *array = allocate(n);
  fill(n, bytesOf(array), seed);
  return array;
}

static void scale(int offloads, unsigned *out) {
#pragma accel if (offloads)
  for (int i = 0; i < N; i += 7)
    out[i] *= 5;
}

// The box around these elements starts below the allocation.
static void addShifted(const unsigned *shifted) {
#pragma accel
  for (int i = 0; i < N; i++)
    if (wanted[i])
      sums[i] += shifted[i - 1];
}

static void failTest(int rows, int columns, int ld, unsigned *m) {
#pragma accel
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      m[i * ld + j] = 2 * m[i * ld + j] + i;
}

static void boundInCuda(int offloads, const unsigned *bound) {
#pragma accel if (offloads)
  for (unsigned i = 0; i < bound[1]; i++)
    sums[i] += i;
}

static void *stepOften(void *array) {
  for (int round = 0; round < 50; round++)
    failTest(2, 4, 2, array), step(N / 4, array, wanted);
  return NULL;
}

int main(void) {
  cuCtxPushCurrent(NULL);
  for (int i = 1; i < N; i += 3)
    wanted[i] = 1;
  static unsigned *a, *b, *large;
  a = filled(N, 1), b = filled(N, 2), large = filled(Large, 3);
  step(N, a, b);
  show("kernels", N, bytesOf(a));
  step(Large / 2 - 9, large + 5, large + Large / 2);
  show("large", Large, bytesOf(large));
  step(N - 1, a + 1, a);
  show("overlap", N, bytesOf(a));
  scale(0, b);
  show("if", N, bytesOf(b));
  failTest(20, 4, 2, b + 3);
  show("test", N, bytesOf(b));
  addShifted(b);
  bytesOf(a)[1] = 17;
  boundInCuda(0, a), boundInCuda(1, a);
  show("sums", N, sums);

  // Threads work on parts of one allocation, and on its neighbour.
  pthread_t threads[3];
  unsigned *parts[] = {a, a + N / 2, b};
  for (int i = 0; i < 3; i++)
    pthread_create(&threads[i], NULL, stepOften, parts[i]);
  for (int i = 0; i < 3; i++)
    pthread_join(threads[i], NULL);
  show("threads", N, bytesOf(a));
  show("threads", N, bytesOf(b));
}
