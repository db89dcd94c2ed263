// Work that the user has queued on a stream of their own is waited for wherever
// it could touch the same memory, and nowhere else.
//
// REQUIRES: ptxas
// RUN: %driver
// RUN: %accel-cc -O1 %unseen %cuda-include %s %S/Inputs/step.c %t.driver/libcuda.so.1 -o %t
// RUN: env LD_LIBRARY_PATH=%t.driver ACCEPT_PTX=1 ACCEL_DEVICE=cuda %t

#include "Inputs/driver.h"

#include <accel.h>
#include <assert.h>
#include <cuda.h>

enum { N = 8 };
static unsigned a[N], b[N], zeros[N];
static CUstream stream;

void step(int n, unsigned *out, const unsigned *in);

static void storeLater(void *device, unsigned value) {
  static unsigned source;
  source = value;
  cuMemcpyHtoDAsync((CUdeviceptr)device, &source, sizeof source, stream);
}

static unsigned first(void *device) { return *(unsigned *)contentsOf(device); }

static void count(const unsigned *bound) {
#pragma accel
  for (unsigned i = 0; i < bound[0]; i++)
    b[i] = 1;
}

int main(void) {
  cuCtxPushCurrent(NULL);
  cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
  unsigned *device, *managed;
  cuMemAlloc((CUdeviceptr *)&device, sizeof a);
  cuMemAllocManaged((CUdeviceptr *)&managed, sizeof a, CU_MEM_ATTACH_GLOBAL);

  // The stand-in's kernels do nothing.
  storeLater(device, 1);
  step(N, device, zeros);
  assert(launches == 1 && first(device) == 1);

#pragma accel data map(tofrom : a, b)
  {
    unsigned *p = a;
#pragma accel data use_device_ptr(p)
    storeLater(p, 2);
#pragma accel update from(a)
    assert(a[0] == 2);

    unsigned *held = accel_device_pointer(a);
    storeLater(held, 3);
    int before = contextWaits;
    step(N, b, zeros);
    assert(contextWaits == before);
    step(N, b, a);
    assert(first(held) == 3);

    storeLater(held, 4);
    a[0] = 5;
#pragma accel update to(a)
    cuStreamSynchronize(stream);
    assert(first(held) == 5);
    storeLater(held, 6);
  }
  assert(a[0] == 6);

  // A buffer that such work may still write is not given to another array.
  unsigned *held;
#pragma accel data map(to : a)
  storeLater(held = accel_device_pointer(a), 7);
#pragma accel data map(to : zeros)
  {
    assert(accel_device_pointer(zeros) == held);
    cuStreamSynchronize(stream);
    assert(first(held) == 0);
  }

  accel_set_device("cpu");
  storeLater(managed, 10);
  step(1, managed, zeros);
  assert(managed[0] == 30);
  storeLater(device, 20);
  step(1, device, zeros);
  assert(first(device) == 60);
  b[2] = b[3] = 0;
  storeLater(device, 3);
  count(device);
  assert(b[2] == 1 && b[3] == 0);
}
