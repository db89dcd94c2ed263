// Loops that only look parallel keep their results.
// RUN: env MAY_REFUSE=1 ACCEL_STRICT=0 DEVICES="cpu:3 emu" %compare -O2

#include "../extract/Inputs/cases.h"

// The second run fails its test, and reads what the first has left.
static int again(int n, int length, int **a) {
  int row[64];
  for (int filled = length; filled >= length / 2; filled -= length / 2) {
#pragma accel
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < filled; j++)
        row[j] = a[i & 1][i] + j;
      for (int j = 0; j < length; j++)
        B[i] += row[j];
    }
  }
  return 0;
}

// What the test of a maximum chooses goes back into it.
static int bonuses(int n, int **a) {
  int most = 0;
#pragma accel
  for (int i = 0; i < n; i++) {
    int x = i ? 5 : 10, y = i ? 1000 : a[i & 1][1], bonus = 0;
    if (x > most)
      most = x, bonus = y;
    if (bonus > most)
      most = bonus;
  }
  return most;
}

struct node {
  struct node *parent, *root;
  int id;
};

// A scan would follow roots that are still null.
static int roots(int n, int *out) {
  static struct node pool[SIZE], *all[SIZE];
  for (int i = 0; i < n; i++) {
    pool[i] = (struct node){&pool[i / 2], i ? NULL : pool, 7};
    all[i] = &pool[i];
  }
#pragma accel
  for (int i = 1; i < n; i++) {
    all[i]->root = all[i]->parent->root;
    out[i] = out[n + all[i]->root->id];
  }
  return 0;
}

int main(void) {
  CASE(again(3000, 64 + A[0], (int *[]){A, C}));
  CASE(bonuses(400000, (int *[]){A, C}));
  CASE(roots(3000, A));
}
