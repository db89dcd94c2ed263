// A region reads none of the bytes that only its conditions keep it from.
//
// RUN: %compare -O1

#include "Inputs/show.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { N = 1 << 19, Few = 1024 };
static unsigned wanted[N], out[N], in[N];

static void pick(const char *name, const unsigned *from) {
#pragma accel
  for (int i = 0; i < N; i++)
    if (wanted[i])
      out[i] += from[i - 1];
  show(name, N, out);
}

int main(void) {
  pick("null", NULL);

  fill(N, in, 1);
  fill(Few, wanted + 1, 1);
  FILE *file = tmpfile();
  fwrite(in, sizeof *in, Few, file);
  fflush(file);
  pick("a short file",
       mmap(NULL, sizeof in, PROT_READ, MAP_PRIVATE, fileno(file), 0));

  struct rlimit usual;
  getrlimit(RLIMIT_NOFILE, &usual);
  setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
  pick("no descriptor left", in);
  setrlimit(RLIMIT_NOFILE, &usual);
}
