// Members of packed structs are reached with no more alignment than they have.
// RUN: %compare -O2
// RUN: %compare -O0

#include "Inputs/cases.h"

struct __attribute__((packed)) Record {
  char tag;
  double value;
  int count;
  float history[4];
};

struct Pair {
  double re, im;
};

#pragma pack(push, 2)
struct Header {
  short kind;
  int length;
  struct Pair gain;
  double table[16];
  double total;
};
#pragma pack(pop)

static struct Record *records(int n, int offset) {
  struct Record *all = (struct Record *)(Bytes + offset);
  for (int i = 0; i < n; i++)
    all[i] = (struct Record){(char)i, X[i], A[i], {1, 2, 3, (float)i}};
  return all;
}

static struct Header *header(int n) {
  struct Header *one = (struct Header *)(Bytes + 2);
  *one = (struct Header){1, n, {0.5, 2}, {3, 1, 4, 1, 5, 9, 2, 6}, 7};
  return one;
}

static int members(int n, struct Record *r) {
#pragma accel
  for (int i = 0; i < n; i++) {
    r[i].value += r[i].history[r[i].tag & 3];
    r[i].count++;
  }
  return 0;
}

static int neighbours(int n, const struct Record *r, double *y) {
#pragma accel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i] += r[j].value * r[i].count;
  return 0;
}

static int wholes(int n, struct Record *to, const struct Record *from) {
#pragma accel
  for (int i = 0; i < n; i++)
    to[i] = from[n - 1 - i];
  return 0;
}

static int nested(const struct Header *h, const int *k, double *y) {
#pragma accel
  for (int i = 0; i < h->length; i++)
    y[i] = h->gain.re * h->table[k[i] & 7] + h->gain.im;
  return 0;
}

static int accumulators(int n, struct Header *h, const int *k) {
#pragma accel reduction(+ : h->total, h->table[0 : 16])
  for (int i = 0; i < n; i++) {
    h->total += k[i];
    h->table[k[i] & 15] += 0.5;
  }
  return 0;
}

static int scattered(int n, struct Record r[16], const int *k) {
#pragma accel reduction(+ : r[0 : 16])
  for (int i = 0; i < n; i++)
    r[k[i] & 15].count += i;
  return 0;
}

typedef struct Pair Loose __attribute__((aligned(1)));

static int byTypedef(int n, Loose *pairs) {
#pragma accel
  for (int i = 0; i < n; i++)
    pairs[i].im = i;
  return 0;
}

int main(void) {
  CASE(byTypedef(200, (Loose *)(Bytes + 5)));
  CASE(members(100, records(100, 0)));
  CASE(members(100, records(100, 3)));
  CASE(neighbours(100, records(100, 2), Y));
  CASE(wholes(60, (struct Record *)(Bytes + 2001), records(60, 1)));
  CASE(nested(header(300), A, Y));
  CASE(accumulators(300, header(0), A));
  CASE(scattered(300, records(16, 1), A));
}
