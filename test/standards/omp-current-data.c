// Regions, OpenMP's own loops and host code all see current data.
//
// RUN: %compare -O2 -fopenmp --accel-openmp %S/Inputs/on-host.c

#include <stdio.h>

void addOnTarget(int N, int *A);
void addOnHost(int N, int *A);
void set(int N, int *A, int Value);
int get(const int *A);

enum { N = 4000 };
static int A[N];

static void twice(void) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; I++)
    A[I] = 2 * A[I] + 1;
}

int main(void) {
#pragma omp target enter data map(to : A)
  twice();
  addOnTarget(N, A);
  twice();
  printf("%d\n", A[7]);

  // A loop for the host needs no update before it or after it.
  twice();
  addOnHost(N, A);
  twice();
#pragma omp target update from(A)
  set(N, A, 5);
  addOnHost(N, A);
  printf("%d\n", get(A));
#pragma omp target update to(A[0 : N])

  twice();
#pragma omp target update from(A[1 : N / 2 : 2])
  printf("%d\n", get(A + 3));
#pragma omp target enter data map(to : A)
#pragma omp target exit data map(always, from : A)
  printf("%d\n", get(A + 2));
  twice();
#pragma omp target exit data map(from : A)
  printf("%d\n", get(A + 2));
}
