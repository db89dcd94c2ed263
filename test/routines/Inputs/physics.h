struct State {
  double position[3], mass;
};
struct Grid {
  const double *cells;
  long width, height;
};

#pragma accel routine
double drag(double speed, int regime);
#pragma accel routine
void split(double x, double *parts);
#pragma accel routine
struct State advance(struct State now, float step);
#pragma accel routine
int mirror(int i, int n);
#pragma accel routine
double neighbours(const struct Grid *grid, long at);
