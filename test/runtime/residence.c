// With no directive, arrays stay on the device across the regions of a loop or a
// function in which nothing else can look at them.
//
// RUN: %compare -O2 -pthread
// RUN: env ACCEL_DEVICE=emu ACCEL_PROFILE=%t.json %t 2>&1 | FileCheck %s
// RUN: %compare -O0 -pthread

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000 };
static int A[N], B[N];

// Ten runs move each array of 4,000 bytes once.
// CHECK-DAG: {{ }}10 {{.*}} 4000 {{.*}}residence.c:[[#@LINE+2]]
static void step(int *To, const int *From) {
#pragma accel
  for (int I = 0; I < N; I++)
    To[I] = From[I] + I % 3;
}

static void twice(int *Array) {
#pragma accel
  for (int I = 0; I < N; I++)
    Array[I] = Array[I] * 2 % 1001;
}

static void *report(void *Unused) {
  printf("%d\n", A[5]);
  return Unused;
}

static void reportAtExit(void) { report(NULL); }

static void finish(void) {
  twice(A);
  twice(A);
  exit(0);
}

// So does a run of calls, though its function also starts threads.
// CHECK-DAG: {{ }}3 {{ *}}3 {{ *}}4000 {{ *}}4000 {{.*}}residence.c:[[#@LINE+2]]
static void thrice(int *Array) {
#pragma accel
  for (int I = 0; I < N; I++)
    Array[I] = Array[I] * 3 + I;
}

int main(void) {
  thrice(A);
  thrice(A);
  thrice(A);
  pthread_t Reader;
  pthread_create(&Reader, NULL, report, NULL);
  pthread_join(Reader, NULL);
  for (int T = 0; T < 5; T++) {
    step(B, A);
    step(A, B);
    printf("%d\n", B[T]);
  }
  // Another thread is told to look.
  for (int T = 0; T < 3; T++) {
    twice(A);
    pthread_t Thread;
    pthread_create(&Thread, NULL, report, NULL);
    pthread_join(Thread, NULL);
  }
  atexit(reportAtExit);
  finish();
}
