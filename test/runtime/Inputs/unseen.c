// Host code in a file without directives, which accel leaves alone.

void fill(int *a, int n, int value) {
  for (int i = 0; i < n; i++)
    a[i] = value;
}

long total(const int *a, int n) {
  long sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i];
  return sum;
}
