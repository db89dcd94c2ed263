// Faces, columns and the inside of a volume cross in both directions, and no
// byte between them does. On CUDA a kernel packs them.
//
// expect: mapped
// count: d2h_copies <= 12 and h2d_copies <= 12
// RUN: %compare -O1

#include <stdio.h>

enum { N = 37, Rows = 2000 };
static int Volume[N][N][N];
static char Table[Rows][101];

static void show(void) {
  unsigned Hash = 0;
  for (int I = 0; I < N * N * N; I++)
    Hash = Hash * 31 + Volume[I / N / N][I / N % N][I % N];
  for (int I = 0; I < Rows * 101; I++)
    Hash = Hash * 31 + Table[I / 101][I % 101];
  printf("%u\n", Hash);
}

static void advance(void) {
#pragma accel
  for (int I = 1; I < N - 1; I++)
    for (int J = 1; J < N - 1; J++)
      for (int K = 1; K < N - 1; K++)
        Volume[I][J][K] += I * 3 + J * 5 + K;
#pragma accel
  for (int I = 0; I < Rows; I++)
    for (int J = 7; J < 10; J++)
      Table[I][J] = (char)(Table[I][J] + I % 50 + J);
}

int main(void) {
#pragma accel data map(Volume, Table)
  {
    advance();
#pragma accel update from(Volume[1 : N - 2][1 : N - 2][2 : 1],                 \
                          Table[ : Rows][8 : 1])
#pragma accel update to(Volume[1 : N - 2][1 : N - 2][2 : 1],                   \
                        Table[ : Rows][8 : 1])
    advance();
  }
  show();
}
