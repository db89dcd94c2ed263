// Memory that kernels use in place is prefetched if it can migrate. An array that
// they update goes through pinned memory of its own size.
//
// REQUIRES: ptxas
// Under ASan, arrays are read through a buffer, which changes the count.
// UNSUPPORTED: asan
// RUN: %driver
// RUN: %accel-cc -O1 --accel-targets=cuda %cuda-include %s %t.driver/libcuda.so.1 -o %t
// RUN: env LD_LIBRARY_PATH=%t.driver ACCEPT_PTX=1 ACCEL_DEVICE=cuda PAGEABLE=1 ACCEL_STRICT=1 %t

#include "Inputs/driver.h"

#include <accel.h>
#include <assert.h>
#include <cuda.h>

// Several times the size of the staging buffers.
enum { N = 6 << 20 };
static int host[N];

static void clip(int n, int *a) {
#pragma accel
  for (int i = 0; i < n; i++)
    if (a[i] < 0)
      a[i] = 0;
}

struct Node {
  struct Node *next;
  int length;
};

static void measure(int n, struct Node *heads) {
#pragma accel independent
  for (int i = 0; i < n; i++)
    for (struct Node *at = heads[i].next; at; at = at->next)
      heads[i].length++;
}

int main(void) {
  assert(accel_get_stream());
  CUdeviceptr managed = 0, device = 0;
  cuMemAllocManaged(&managed, sizeof host, CU_MEM_ATTACH_GLOBAL);
  cuMemAlloc(&device, sizeof host);

  clip(N, (int *)device);
  clip(100, (int *)managed);
  assert(prefetchedBytes == 0);
  clip(N / 2, (int *)managed);
  assert(prefetchedBytes == sizeof host / 2);

  // With no box, a mapping says how far an array reaches.
  static struct Node heads[1 << 16];
  prefetchedBytes = 0;
#pragma accel data map(tofrom : heads)
  measure(1 << 16, heads);
  assert(prefetchedBytes == sizeof heads);

  for (int i = 0; i < N; i++)
    host[i] = i;
  copiesMade = 0;
  clip(N, host);
  assert(copiesMade == 2);
  for (int i = 0; i < N; i++)
    assert(host[i] == i);
}
