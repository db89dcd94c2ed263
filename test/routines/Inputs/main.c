#include "physics.h"

#include <stdio.h>

enum { N = 3000 };
static double x[N], y[N], z[N], quarters[4 * N];
static struct State states[N];

int main(void) {
  for (int i = 0; i < N; i++)
    x[i] = states[i].mass = 1.0 / (i + 1);
#pragma accel
  for (int i = 0; i < N; i++) {
    double parts[4];
    split(x[i], parts);
    y[i] = drag(parts[i % 4], i);
    states[i] = advance(states[i], 0.1f);
  }
#pragma accel
  for (int i = 0; i < N; i++)
    z[mirror(i, N)] = y[i];
  struct Grid grid = {z, N, 1};
#pragma accel independent
  for (int i = 0; i < N; i++)
    split(neighbours(&grid, i), &quarters[4 * i]);
  for (int i = 0; i < N; i++)
    printf("%a %a %a\n", z[i], states[i].position[i % 3], quarters[4 * i + 1]);
}
