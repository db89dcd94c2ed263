// The lanes' copies of a local array are not on the caller's stack.
// RUN: env DEVICES='cpu:1 cpu:2' %compare -O2 -pthread

#include <pthread.h>
#include <stdio.h>

enum { N = 70, LENGTH = 6000 };
int steps[N], result[N];

static void *work(void *unused) {
#pragma accel
  for (int i = 0; i < N; i++)
    for (int left = steps[i]; left > 0; left /= 2) {
      _Alignas(512) int table[LENGTH];
      for (int k = 0; k < LENGTH; k++)
        table[k] = k * left;
      result[i] += table[(result[i] + i) % LENGTH] % 100;
    }
  return unused;
}

int main(void) {
  for (int i = 0; i < N; i++)
    steps[i] = i % 5;
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 128 << 10);
  pthread_t thread;
  pthread_create(&thread, &small, work, NULL);
  pthread_join(thread, NULL);
  for (int i = 0; i < N; i++)
    printf("%d\n", result[i]);
}
