// OpenMP's loops become regions, and leave variables as OpenMP does.
//
// RUN: env OMP_NUM_THREADS=3 %compare -O2 -fopenmp --accel-openmp
// RUN: not grep "stays OpenMP's" %t.messages
// RUN: env ACCEL_DEVICE=emu ACCEL_LOG=1 %t 2>&1 | grep -c 'ran on emu' | grep -x 10
// RUN: env OMP_NUM_THREADS=1 %compare -O0 -fopenmp --accel-openmp
// RUN: env ACCEL_DEVICE=cpu ACCEL_VERIFY=1 ACCEL_STRICT=1 %t | diff %t.expected -
// RUN: env ACCEL_DEVICE=host %t | diff %t.expected -

#include <stdio.h>

enum { N = 300 };
static int A[N][N], B[N], Global = -5;

static void show(void) {
  long Sum = 0;
  for (int I = 0; I < N; I++)
    for (int J = 0; J < N; J++)
      Sum += (long)A[I][J] * (I + 2 * J) + B[J];
  printf("%ld\n", Sum);
}

static void sharing(int Size) {
  int I = -1, J = -2, Temporary = -3, Scale = 3, Last = 0, Row[4] = {9};
#pragma omp parallel for collapse(2) private(Temporary, Row, Global)           \
    firstprivate(Scale) if (Size > 0)
  for (I = 0; I < Size; I++)
    for (J = 0; J < Size; J++) {
      Global = Temporary = I - J;
      for (int K = 0; K < 4; K++)
        Row[K] = K * Global;
      A[I][J] = Row[J % 4] * Scale + Temporary;
    }
  printf("%d %d %d %d %d\n", I, J, Temporary, Row[0], Global);

#pragma omp parallel for lastprivate(I, Last) schedule(static)
  for (I = Size - 1; I >= 0; I -= 2) {
    Last = 2 * I + 1;
    switch (I % 3) {
    case 0:
      B[I] = Last;
      break;
    default:
      continue;
    }
  }
  printf("%d %d\n", I, Last);
}

static void reductions(void) {
  int Most = -1, Bins[4] = {0};
  double Sum = 0.5;
#pragma omp parallel for reduction(max : Most) reduction(+ : Sum, Bins[ : 4])
  for (int I = 0; I < N; I++) {
    double Row = 0;
#pragma omp simd reduction(+ : Row)
    for (int J = 0; J < N; J++)
      Row += A[I][J];
    Sum += Row;
    Bins[B[I] & 3]++;
    if (B[I] > Most)
      Most = B[I];
  }
  printf("%d %.1f %d\n", Most, Sum, Bins[3]);
}

static void orphaned(int *To, int Amount) {
  int I, Temporary;
#pragma omp for
  for (I = 0; I < N; I++) {
    Temporary = I * Amount;
    To[I] += Temporary;
  }
}

static void team(void) {
  long Total = 0;
  int Count = 0;
#pragma omp parallel
  {
    orphaned(B, 2);
#pragma omp for reduction(+ : Total)
    for (int I = 0; I < N; I++)
      Total += B[N - 1 - I];
#pragma omp single
    printf("%ld\n", Total);
#pragma omp for nowait
    for (int I = 0; I < N; I++)
      if (B[I] % 5 == 0) {
#pragma omp atomic
        Count++;
      }
  }
  printf("%d\n", Count);
}

static void target(void) {
  int Temporary = -1, Sum = 0;
#pragma omp target data map(tofrom : A) map(to : B[ : N])
  {
#pragma omp target
#pragma omp teams distribute
    for (int I = 0; I < N; I++) {
      int Own = B[I];
#pragma omp parallel for
      for (int J = 0; J < N; J++)
        A[I][J] += Own;
    }
#pragma omp target parallel loop reduction(+ : Sum) nowait depend(inout : A)
    for (int I = 0; I < N; I++)
      Sum += A[I][I];
#pragma omp taskwait
#pragma omp target simd
    for (int I = 0; I < N; I++) {
      Temporary = A[N - 1][I];
      B[I] = Temporary;
    }
  }
  printf("%d %d\n", Temporary, Sum);
}

// To C, these arrays are of variable length.
static void fixedLengths(void) {
  const int Rows = 2, Columns = 3;
#pragma omp parallel for
  for (int I = 0; I < N; I++) {
    int Part[Rows][Columns + 1];
    for (int R = 0; R < Rows; R++)
      for (int C = 0; C <= Columns; C++)
        Part[R][C] = A[I][R * 5 + C];
    B[I] = Part[1][2] - Part[0][Columns] + (int)sizeof Part[0];
  }
}

int main(void) {
  sharing(N);
  show();
  reductions();
  team();
  show();
  target();
  show();
  fixedLengths();
  show();
}
