// A region that is given CUDA's pointers and cannot run on the GPU says so.
//
// REQUIRES: ptxas
// RUN: %driver
// RUN: %accel-cc -O1 -w %cuda-include %s %S/Inputs/step.c %t.driver/libcuda.so.1 -o %t
// RUN: %cc -w %cuda-include %s %S/Inputs/step.c %t.driver/libcuda.so.1 -o %t.cpu
// DEFINE: %{run} = env LD_LIBRARY_PATH=%t.driver
// DEFINE: %{ends} = FileCheck %s --check-prefix=ERROR
//
// RUN: not %{run} %t overlap 2>&1 | %{ends} -DWHY="'out' is written and overlaps 'in'"
// RUN: not %{run} %t if 2>&1 | %{ends} -DWHY="the if clause is false"
// RUN: not %{run} %t.cpu step 2>&1 | %{ends} -DWHY="no GPU kernels"
// RUN: not %{run} ACCEL_DEVICE=host %t step 2>&1 | %{ends} -DWHY=ACCEL_DEVICE=host
// RUN: not %{run} ACCEL_DEVICE=cpu %t step 2>&1 | %{ends} -DWHY=ACCEL_DEVICE=cpu
// RUN: not %{run} ACCEL_DEVICE=cuda,cpu %t step 2>&1 | %{ends} -DWHY=cuModuleLoadDataEx
// ERROR: error: '{{out|in}}' points into CUDA's memory, but the region has to run on the CPU: [[WHY]]
//
// It goes on if it may not follow the pointer, or if the host can too.
// RUN: %{run} ACCEL_DEVICE=cpu %t unused 2>&1 | FileCheck %s --implicit-check-not=warning
// CHECK: warning: 'in' points into CUDA's memory, but the region has to run on the CPU, and will crash if it goes there: ACCEL_DEVICE=cpu
// CHECK: warning: 'm' {{.*}} will crash if it goes there
// CHECK: warning: 'shifted' {{.*}} will crash if it goes there
// RUN: %{run} ACCEL_DEVICE=cpu %t managed 2>&1 | count 0

#include <cuda.h>
#include <string.h>
#include <sys/mman.h>

enum { N = 16, Bytes = 1 << 16 };
static unsigned wanted[N], sums[N];

void step(int n, unsigned *out, const unsigned *in);

static void clear(int offloads, unsigned *out) {
#pragma accel if (offloads)
  for (int i = 0; i < N; i++)
    out[i] = 0;
}

// The box around these elements starts below the buffer.
static void ignoreShifted(const unsigned *shifted) {
#pragma accel
  for (int i = 0; i < N; i++)
    if (wanted[i])
      sums[i] += shifted[i - 1];
}

static void ignore(const unsigned *in) {
#pragma accel
  for (int i = 0; i < N; i++)
    if (wanted[i])
      sums[i] += in[i];
}

static void failTest(int rows, int columns, int ld, unsigned *m) {
#pragma accel
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      if (wanted[j])
        m[i * ld + j] = 2 * m[i * ld + j] + i;
}

int main(int argc, char **argv) {
  CUdeviceptr buffer;
  cuCtxPushCurrent(NULL);
  cuMemAlloc(&buffer, Bytes);
  unsigned *device = (unsigned *)buffer;
  if (strcmp(argv[1], "managed") != 0)
    mprotect(device, Bytes, PROT_NONE);

  if (strcmp(argv[1], "overlap") == 0)
    step(N, device + 1, device);
  else if (strcmp(argv[1], "if") == 0)
    clear(0, device);
  else if (strcmp(argv[1], "unused") == 0)
    ignore(device), ignore(device), failTest(2, 4, 2, device),
        step(0, device, device), ignoreShifted(device);
  else
    step(N, device, device + N);
  mprotect(device, Bytes, PROT_READ | PROT_WRITE);
}
