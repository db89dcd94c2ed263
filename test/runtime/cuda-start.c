// When CUDA starts, on which device, and what happens if it is of no use.
//
// REQUIRES: ptxas
// RUN: %driver
// RUN: %accel-cc -O1 --accel-strict %s -o %t
// DEFINE: %{run} = env LD_LIBRARY_PATH=%t.driver ACCEL_NUM_THREADS=1
//
// RUN: %{run} %t 10 2>&1 | FileCheck %s --check-prefix=RIGHT --implicit-check-not=driver:
//
// Large runs add up until `auto` starts CUDA.
// RUN: %{run} ACCEL_LOG=1 %t 3000 wait 2>&1 | FileCheck %s --check-prefixes=AUTO,WARNING,RIGHT
// AUTO: ran on cpu: a GPU would be faster, but CUDA has not started
// AUTO: driver: started device 0
// WARNING: cuda-start.c:{{[0-9]+}}: warning: cuModuleLoadDataEx failed: CUDA_ERROR_INVALID_PTX (text): this driver runs no kernels; continuing on the CPU
// WARNING-NOT: warning
// RIGHT: right
//
// RUN: %{run} ACCEL_DEVICE=cuda,cpu %t 10 2>&1 | FileCheck %s --check-prefixes=WARNING,RIGHT
// RUN: not %{run} ACCEL_DEVICE=cuda OMPI_COMM_WORLD_LOCAL_RANK=3 %t 10 2>&1 | FileCheck %s --check-prefix=RANK
// RANK: driver: started device 1
// RANK: cuda-start.c:{{[0-9]+}}: error: cuModuleLoadDataEx failed
//
// CUDA's own memory goes to the GPU first, however small it is.
// RUN: %{run} ACCEL_LOG=1 %t 10 own 2>&1 | FileCheck %s --check-prefix=OWN
// OWN: ran on host
// OWN: ran on cpu: cuModuleLoadDataEx failed
// OWN: right
//
// RUN: not %{run} ACCEL_DEVICE=cuda:2 %t 10 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: there is no CUDA device 2: the driver lists 2
//
// RUN: not %{run} ACCEL_DEVICE=cuda NO_DEVICE=1 %t 10 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: cuInit failed: CUDA_ERROR_NO_DEVICE
//
// RUN: %{run} accel-info | FileCheck %s --check-prefix=INFO
// INFO: driver: for CUDA 12.4
// INFO: cuda:1 Stand-in, sm_90, 9 multiprocessors, 1024 MiB

#include <accel.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned a[3000];

static void add(int n, unsigned *sums) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      sums[i] += i ^ j;
}

int main(int argc, char **argv) {
  int n = strtol(argv[1], NULL, 10), runs = 0;
  if (argc > 2 && strcmp(argv[2], "own") == 0) {
    add(n, a);
#pragma accel data map(tofrom : a)
    add(n, accel_device_pointer(a));
    runs = 2;
  } else if (argc > 2) {
    for (; runs < 100000 && !dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
         runs++)
      add(n, a);
    accel_get_stream(); // Waits for the start to finish.
  }
  for (int more = 0; more < 3; more++, runs++)
    add(n, a);
  puts(a[0] == (unsigned)runs * (n * (n - 1) / 2) ? "right" : "wrong");
}
