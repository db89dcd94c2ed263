// What is not supported is an error at its line.
//
// RUN: %accel-cc -fopenacc -fsyntax-only -Xclang -verify=expected,early -DEARLY %s
// RUN: %accel-cc -fopenacc -fsyntax-only -Xclang -verify=late %s
// RUN: %accel-cc -fsyntax-only -Werror -DPLAIN %s

#ifdef PLAIN
#if defined(_OPENACC) || __has_include(<openacc.h>)
#error "without the flag, nothing changes"
#endif

#elif defined(EARLY)
#include <openacc.h>

// early-error@+1 {{'bind' is not supported}}
#pragma acc routine seq bind("other")
int bound(int X);

void alias(int *A, int *Device) {
  // early-error@+2 {{'acc_map_data' is unavailable}}
  // expected-note@* {{marked unavailable}}
  acc_map_data(A, Device, 4);
}

#else
void unsupported(int N, int *A, long double *Wide) {
  // late-error@+1 {{'capture' is not supported}}
#pragma acc data copyin(capture : A[0 : N])
  A[0] = 1;

#pragma acc parallel
  {
  // late-error@+1 {{only 'loop', 'atomic' and 'cache'}}
#pragma acc update self(A[0 : N])
  }

#pragma acc atomic
      // late-error@+1 {{at most 64 bits}}
      *Wide += 1;

  // late-error@+1 {{'N' is in no data clause}}
#pragma acc parallel loop default(none) copy(A[0 : 9])
  for (int I = 0; I < N; I++)
    A[I] = 0;

  // late-error@+1 {{the device type 'radeon' is not supported}}
#pragma acc set device_type(radeon)

  int Lost = 0;
#pragma acc parallel loop
  for (int I = 0; I < N; I++)
    // late-warning@+1 {{'Lost' is firstprivate, so these updates are lost}}
    Lost += A[I];

#pragma acc parallel
  {
    // late-error@+1 {{a private array depends on 'Length'}}
    int Length = N / 2;
#pragma acc loop private(A[0 : Length])
    for (int I = 0; I < N; I++)
      A[0] = I;
  }
}
#endif
