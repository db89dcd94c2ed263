// Loops that other OpenACC compilers make parallel without being told how.
//
// RUN: %compare -O2 -fopenacc
// RUN: not grep -E 'one worker|one thread' %t.messages

#include <math.h>
#include <stdio.h>

enum { N = 5000 };
extern double A[], B[];

static double relax(void) {
  double Change = 0;
#pragma acc data present(A, B)
#pragma acc kernels
  for (int I = 1; I < N - 1; I++) {
    A[I] = B[I - 1] + B[I + 1];
    Change = fmax(Change, fabs(A[I] - B[I]));
  }
  return Change;
}

static void scatter(const int *To) {
  double Kept = 0;
#pragma acc parallel loop
  for (int I = 0; I < N; I++) {
    if (B[I] > 3)
      Kept = B[I];
    A[To[I]] = 1;
    if (B[I] > 3)
      A[To[I]] = Kept;
  }
}

double A[N], B[N];

int main(void) {
  static int To[N];
  for (int I = 0; I < N; I++)
    B[I] = I % 9, To[I] = N - 1 - I;
  printf("%g\n", relax());
  scatter(To);
  printf("%g %g\n", A[1], A[N - 6]);
}
