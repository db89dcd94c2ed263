// Unions, casts and memcpy reach the same bytes as different types.
// RUN: %compare -O2

#include "Inputs/cases.h"
#include <string.h>

union word {
  float real;
  int bits;
  short halves[2];
};

static int members(int n, const int *from, const int *to, int *a) {
  union word words[8] = {};
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = (words[from[i] & 7].bits = i, words[to[i] & 7].real = 1.5f,
            words[from[i] & 7].bits);
  return a[3];
}

static int arrays(int n, const int *from, const int *to, int *a) {
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = ({
      union word word;
      word.bits = i;
      word.halves[to[i] & 1] = (short)from[i];
      word.bits;
    });
  return a[3];
}

struct __attribute__((may_alias)) view {
  float real;
};

static int views(int n, const int *from, const int *to, int *a) {
  int words[8] = {};
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = (words[from[i] & 7] = i,
            ((struct view *)words)[to[i] & 7].real = 1.5f, words[from[i] & 7]);
  return a[3];
}

static int copies(int n, const int *from, const int *to, int *a) {
  int words[8] = {};
#pragma accel
  for (int i = 0; i < n; i++)
    if (from[i] >= 0) {
      float real;
      words[from[i] & 7] = 0x40000000 + i;
      memcpy(&real, &words[to[i] & 7], sizeof real);
      words[from[i] & 7] = 0;
      a[i] = real > 1;
    }
  return a[3];
}

struct range {
  struct {
    int first;
  } head;
  int last;
};

// A pointer to a struct's first member converts to one to the whole struct.
static int whole(int n, struct range *range, const struct range *all, int *a) {
#pragma accel
  for (int i = 0; i < n; i++) {
    *(struct range *)&range->head = all[i];
    a[i] = range->last;
  }
  return a[3];
}

static int flags(int n, const unsigned char *bytes, unsigned char *out) {
#pragma accel
  for (int i = 0; i < n; i++) {
    _Bool flag;
    memcpy(&flag, &bytes[i], 1);
    memcpy(&out[i], &flag, 1);
  }
  return out[3];
}

int main(void) {
  CASE(members(70, C, C, A));
  CASE(arrays(70, B, C, A));
  CASE(views(70, C, C, A));
  CASE(copies(70, C, C, A));
  CASE(whole(70, &(struct range){}, (struct range *)B, A));
  CASE(flags(70, Bytes, Bytes + 100));
}
