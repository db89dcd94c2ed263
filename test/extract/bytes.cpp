// memcpy and memset reach the bytes that an assignment would leave out.
// RUN: %compare -O1 -Wno-nontrivial-memcall

#include "Inputs/cases.h"
#include <string.h>

struct Padded {
  long number = 0;
  char letter = 0;
};
struct Empty {};
struct Selector {
  long Padded::*member;
};

template <typename T> static int copies(int n, const T *from, T *to) {
#pragma accel
  for (int i = 0; i < n; i++)
    memcpy(to + i, from + i, sizeof(T));
  return 0;
}

template <typename T> static int clears(int n, T *to) {
#pragma accel
  for (int i = 0; i < n; i++)
    memset(to + i, 0, sizeof(T));
  return 0;
}

int main() {
  CASE(copies(70, (Padded *)X, (Padded *)Y));
  CASE(copies(70, (Empty *)X, (Empty *)Y));
  CASE(clears(70, (Padded *)Y));
  CASE(clears(70, (Empty *)Y));
  CASE(clears(70, (Selector *)Y));
}
