#pragma accel routine
double square(double x) { return x * x - 0.1; }
