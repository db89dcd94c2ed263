#include "physics.h"

#pragma accel routine
double square(double x);

static const double Coefficients[] = {0.47, 0.1, 1.05};

static double coefficient(int regime) { return Coefficients[regime % 3]; }

double drag(double speed, int regime) {
  return coefficient(regime) * square(speed) + 0.3;
}

void split(double x, double *parts) {
  for (int i = 0; i < 4; i++)
    parts[i] = x / (i + 3);
}

struct State advance(struct State now, float step) {
  for (int i = 0; i < 3; i++)
    now.position[i] += step * drag(now.mass, i);
  return now;
}

int mirror(int i, int n) { return n - 1 - i; }

double neighbours(const struct Grid *grid, long at) {
  return grid->cells[at] + grid->cells[(at + 1) % grid->width];
}
