// Labels and uses of variables that are not where a plain walk looks for them.
// RUN: %compare -O1 -std=c++20 -Wno-dangling-field

#include "Inputs/cases.h"

static int attributedCase(int n) {
#pragma accel
  for (int i = 0; i < n; i++)
    switch (C[i]) {
    case 0:
      A[i] = 5;
      break;
    [[likely]] case 1:
      A[i] = 6;
    }
  return 0;
}

static int readAtNestedCase(int n, int which) {
  int j = -1;
#pragma accel
  for (j = 0; j < n; j++)
    A[j] = 0;
  switch (which) {
  case 0: {
    j = 3;
  case 1:
    return j;
  }
  }
  return 0;
}

struct Watcher {
  int *seen, result;
  Watcher(int n, int j) : seen(&j) {
#pragma accel
    for (j = 0; j < n; j++)
      A[j] = 0;
    result = *seen;
  }
};

static int readByInitialiser(int n) {
  int j = -1;
#pragma accel
  for (j = 0; j < n; j++)
    A[j] = 0;
  struct Holder {
    int held;
    Holder(const int &from) : held(from) {}
  } holder(j);
  return holder.held;
}

static int readByLambdas(int n) {
  int i = -1, j = -1, k = -1;
  auto early = [&] { return i; };
#pragma accel
  for (i = 0; i < n; i++)
    for (j = 0; j < 3; j++)
      for (k = 0; k < 4; k++)
        A[i] += j * k;
  return early() + [=] { return 100 * j; }() + [c = k] { return 1000 * c; }();
}

static int readByArrayCopy(int n) {
  int j = 0, rows[3][2] = {{1, 2}, {3, 4}, {5, 6}};
#pragma accel
  for (j = 0; j < n; j++)
    A[j] = 0;
  auto [a, b] = rows[j];
  return a + b;
}

static int Next;
struct Ticket {
  int number = Next++;
};

static int changedByDefault(int n) {
#pragma accel
  for (int i = 0; i < n; i++) {
    Ticket ticket;
    A[i] = ticket.number;
  }
  return Next;
}

int main() {
  CASE(attributedCase(40));
  CASE(readAtNestedCase(9, 1));
  CASE(Watcher(9, -1).result);
  CASE(readByInitialiser(9));
  CASE(readByLambdas(9));
  CASE(readByArrayCopy(2));
  CASE(changedByDefault(9));
}
