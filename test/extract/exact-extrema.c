// An extremum of values without a sign has the same bits in any order, so it
// needs no clause. Zeros of both signs and NaNs are where order could show.
//
// RUN: env DEVICES="cpu:3 emu" %compare -O2 -march=native
// RUN: cat %t.temps/*Distance*.region | FileCheck %s --check-prefix=EXACT
// RUN: cat %t.temps/*ordered*.region | FileCheck %s --check-prefix=TIES --implicit-check-not="reorderable exact"
// EXACT-COUNT-2: update op={{.*}} reorderable exact
// Where it could, noting the position makes it exact.
// TIES: update op=max reorderable position={{.*}} exact

#include <math.h>
#include <stdio.h>

enum { N = 40000 };
static double A[N], B[N];

static double largestDistance(double Most) {
#pragma accel
  for (int I = 0; I < N; I++) {
    const double Gap = fabs(A[I] - B[I]);
    if (Gap > Most)
      Most = Gap;
  }
  return Most;
}

static double leastDistance(double Least) {
#pragma accel
  for (int I = 0; I < N; I++)
    if (A[I] * A[I] + B[I] * B[I] < Least)
      Least = A[I] * A[I] + B[I] * B[I];
  return Least;
}

static double orderedBySign(double Most) {
#pragma accel
  for (int I = 0; I < N; I++)
    if (A[I] * B[I] > Most)
      Most = A[I] * B[I];
  return Most;
}

// Here a NaN replaces the accumulator.
static double orderedByNan(double Most) {
#pragma accel
  for (int I = 0; I < N; I++)
    Most = Most > fabs(A[I]) ? Most : fabs(A[I]);
  return Most;
}

int main(void) {
  const double Starts[] = {-INFINITY, -0.0, 0.0, 5, INFINITY, NAN};
  for (int Round = 0; Round < 4; Round++) {
    for (int I = 0; I < N; I++) {
      A[I] = Round == 3 || (Round == 2 && I % 97 == 0) ? NAN
             : Round == 0 ? (I % 3 ? 0.0 : -0.0)
                          : (I * 7919 % 1000) / 8.0;
      B[I] = Round == 0 ? 0 : I % 7 - 3;
    }
    for (int S = 0; S < 6; S++)
      printf("%a %a %a %a\n", largestDistance(Starts[S]),
             leastDistance(Starts[S]), orderedBySign(Starts[S]),
             orderedByNan(Starts[S]));
  }
}
