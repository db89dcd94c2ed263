// A long branch on the six walls of a box is one statement, whose accesses
// cover the whole box again.
// RUN: %compare -O1
// RUN: FileCheck %s --implicit-check-not=budget < %t.messages
// RUN: cat %t.temps/*.region | FileCheck %s --check-prefix=REGION

// CHECK: the loop over 't' keeps its order
// CHECK-NOT: keeps its order
// REGION-COUNT-10: {{^}}statement
// REGION-NOT: {{^}}statement
// REGION-NOT: ; S

#include "Inputs/cases.h"

#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8)
#define PULL(q) double in##q = f[t % 2][z][y - 1 + (q) / 3][x - 1 + (q) % 3][q];
#define BOUNCE(q) f[(t + 1) % 2][z][y][x][8 - (q)] = in##q;
#define RELAX(q) f[(t + 1) % 2][z][y][x][q] = (in##q + in4) / 2;

static int run(int steps, int nz, int ny, int nx, double f[2][5][6][7][9]) {
#pragma accel
  for (int t = 0; t < steps; t++)
    for (int z = 1; z <= nz; z++)
      for (int y = 1; y <= ny; y++)
        for (int x = 1; x <= nx; x++) {
          EACH(PULL)
          if (z == 1 || z == nz || y == 1 || y == ny || x == 1 || x == nx) {
            EACH(BOUNCE)
          } else {
            EACH(RELAX)
          }
        }
  return 0;
}

int main(void) {
  CASE(run(3, 4, 4, 5, (void *)X));
  CASE(run(2, 1, 2, 5, (void *)X));
}
