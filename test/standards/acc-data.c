// OpenACC's reference counts, conditions, device pointers and runtime functions.
//
// RUN: %accel-cc -O2 -fopenacc -Werror --accel-targets=cpu,emu %s -o %t
// RUN: env ACCEL_DEVICE=cpu %t | FileCheck %s
// RUN: env ACCEL_DEVICE=emu %t | FileCheck %s

#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 64 };
static int Table[N];
#pragma acc declare create(Table)

static void fill(int *To, int Value) {
#pragma acc parallel loop
  for (int I = 0; I < N; I++)
    To[I] = Value;
}

static int present(int *Array) { return acc_is_present(Array, sizeof(int[N])); }

static void counts(int *A) {
#pragma acc data copy(A[0 : N])
  {
#pragma acc exit data delete(A[0 : N]) finalize
    printf("structured: %d\n", present(A));
    // CHECK: structured: 1
#pragma acc enter data copyin(A[0 : N])
#pragma acc enter data create(A[0 : N])
  }
  fill(A, 1);
#pragma acc exit data copyout(A[0 : N])
  printf("dynamic: %d", present(A));
  acc_create(A, sizeof(int[N]));
  acc_copyout_finalize(A, sizeof(int[N]));
  printf(" %d %d\n", present(A), A[9]);
  // CHECK: dynamic: 1 0 1

#pragma acc data no_create(A[0 : N])
  printf("no_create: %d\n", present(A));
  // CHECK: no_create: 0
}

struct Grid {
  int *Cells;
};

static void conditions(int *A, struct Grid *Missing) {
#pragma acc data copy(Missing->Cells[0 : N]) if (Missing)
#pragma acc data create(zero : A[0 : N])
  printf("zero: %d\n", A[9]);
  // CHECK: zero: 0
}

static void scoped(int *A) {
#pragma acc declare copyout(A[0 : N])
  fill(A, 2);
  printf("declare: %d %d\n", present(A), present(Table));
  // CHECK: declare: 1 1
}

static void pointers(int *A) {
  int *Device = acc_malloc(sizeof(int[N]));
  acc_memcpy_to_device(Device, A, sizeof(int[N]));
#pragma acc parallel loop deviceptr(Device)
  for (int I = 0; I < N; I++)
    Device[I] += I;
#pragma acc data copy(A[0 : N])
  {
    printf("hostptr: %d\n", acc_hostptr(acc_deviceptr(A + 1)) == A + 1);
    // CHECK: hostptr: 1
#pragma acc host_data use_device(A)
    acc_memcpy_device(A, Device, sizeof(int[N]));
  }
  acc_free(Device);
  printf("pointers: %d\n", A[9]);
  // CHECK: pointers: 11
}

static void rows(void) {
  int *Rows[3], **Table = Rows;
  for (int R = 0; R < 3; R++)
    Rows[R] = calloc(N, sizeof(int));
#pragma acc data copy(Table[1 : 2][0 : N])
  {
    printf("rows: %d %d", present(Rows[0]), present(Rows[2]));
    fill(Rows[2], 3);
  }
  printf(" %d %d\n", present(Rows[2]), Rows[2][9]);
  // CHECK: rows: 0 1 0 3
  for (int R = 0; R < 3; R++)
    free(Rows[R]);
}

static int Queue;

static void queues(int *A) {
  int OnHost = 0;
#pragma acc set default_async(3)
#pragma acc parallel async(Queue++) copy(OnHost)
  OnHost = acc_on_device(acc_device_host);
#pragma acc update self(A[0 : N]) wait(Queue++) async if_present
#pragma acc wait(Queue++)
  printf("queues: %d %d %d %d\n", Queue, acc_get_default_async(),
         acc_async_test_all(), OnHost);
  // CHECK: queues: 3 3 1 1
}

int main(void) {
#pragma acc init
  int *A = calloc(N, sizeof *A);
  counts(A);
  conditions(A, NULL);
  scoped(A);
  pointers(A);
  rows();
  queues(A);
  free(A);
#pragma acc shutdown
}
