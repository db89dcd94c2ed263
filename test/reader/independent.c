// Under `independent`, the CPU's workers take any body.
// RUN: %clang -O1 -DELSEWHERE -c %s -o %t.o
// RUN: env DEVICES=cpu:3 %compare -O2 %t.o
// RUN: env DEVICES=cpu:3 %compare -O0 %t.o

long double stiffness(int kind);
void draw(int *seed, int *out, int count);

#ifdef ELSEWHERE
long double stiffness(int kind) { return 1.0L / (1 + kind); }

void draw(int *seed, int *out, int count) {
  while (count--)
    *out++ = (*seed = *seed * 75 % 65537) % 8;
}
#else
#include "../extract/Inputs/cases.h"
#include <string.h>

static double library(int n, double *y) {
  long letters = 0;
#pragma accel independent
  for (int i = 0; i < n; i++) {
    char name[16];
    letters += snprintf(name, sizeof name, "m%d", i);
    y[i] = (double)stiffness((int)strlen(name));
  }
  return (double)letters;
}

// Each iteration has its own seed, buffer and bins.
static double lent(int n, int m, int *work) {
  int seed, bins[8] = {0};
#pragma accel independent private(work[0 : m]) reduction(+ : bins)
  for (int i = 0; i < n; i++) {
    seed = i + 1;
    draw(&seed, work, m);
    for (int j = 0; j < m; j++)
      bins[work[j]]++;
  }
  return seed + 1e5 * bins[3] + bins[7];
}

struct node {
  struct node *next;
  int value;
};

static int lists(int n) {
  static struct node nodes[900], *head[100];
  for (int k = 0; k < 900; k++) {
    nodes[k] = (struct node){head[k * k % n], k};
    head[k * k % n] = &nodes[k];
  }
#pragma accel independent
  for (int i = 0; i < n; i++)
    for (struct node *p = head[i]; p; p = p->next)
      p->value += i;
  return nodes[17].value + nodes[899].value;
}

int main(void) {
  int work[50];
  CASE(library(3000, Y));
  CASE(lent(3000, 50, work));
  CASE(lists(100));
}
#endif
