#include <omp.h>

/// It stays OpenMP's, in a file that has no data directive.
void addOnTarget(int N, int *A) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; I++)
    A[I] += omp_get_num_teams() > 0;
}

void addOnHost(int N, int *A) {
#pragma omp parallel for
  for (int I = 0; I < N; I++)
    A[I] += 100;
}

void set(int N, int *A, int Value) {
  for (int I = 0; I < N; I++)
    A[I] = Value;
}

int get(const int *A) { return *A; }
