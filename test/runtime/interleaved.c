// Columns of one matrix, of which only some are on the device.
//
// RUN: %compare -O1
// RUN: %compare -O1 %unseen

#include "Inputs/show.h"

// Too many rows for the runtime to list them as a rule.
enum { Rows = 70000, Few = 100 };
static unsigned m[Rows][2];

static void addToBoth(int few, unsigned (*left)[2], unsigned (*right)[2]) {
#pragma accel
  {
    for (int i = 0; i < few; i++)
      left[i][0] += 1;
    for (int i = 0; i < Rows; i++)
      right[i][1] += 2;
  }
}

int main(void) {
#pragma accel data map(tofrom : m[0 : Few][0 : 2])
  addToBoth(Few, m, m);
  show("partly mapped", 2 * Rows, m[0]);

  // The second mapping joins the first, while a write awaits its update.
#pragma accel data map(tofrom : m[0 : Few][0 : 1])
  {
#pragma accel
    for (int i = 0; i < Few; i++)
      m[i][0] += i;
    m[5][0] = 77;
#pragma accel data map(tofrom : m[0 : Few][1 : 1])
    {
#pragma accel update to(m[5 : 1][0 : 1])
    }
  }
  show("joined", 2 * Rows, m[0]);
}
