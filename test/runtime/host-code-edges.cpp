// Host code that allocates, unmaps or reads in unusual ways beside mapped data.
// RUN: %compare -O0 -x c++ %S/Inputs/unseen.c
// RUN: %compare -O2 -x c++ %S/Inputs/unseen.c

#include <alloca.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>

void fill(int *a, int n, int value);
long total(const int *a, int n);

// The runtime allocates through these too.
[[gnu::noinline]] static void *allocate(size_t n) { return std::malloc(n); }
void *operator new(size_t n) { return allocate(n); }
void operator delete(void *p) noexcept { std::free(p); }
void operator delete(void *p, size_t) noexcept { std::free(p); }

constexpr int N = 1 << 16;
static int a[N];

[[gnu::noinline]] static void mix(int *p, int n = N) {
#pragma accel
  for (int i = 0; i < n; i++)
    p[i] = (p[i] * 3 + i + 1) % 1009;
}

/// The zeros that `fill` stores are the stale bytes that were there.
static void sameBytes() {
  std::memset(a, 0, sizeof a);
#pragma accel data map(a)
  {
    mix(a);
    fill(a, N, 0);
    std::printf("same bytes %d\n", a[100]);
#pragma accel update to(a)
  }
}

static void restOfPage() {
  int in[2] = {7, 8};
  FILE *file = std::tmpfile();
  std::fwrite(in, sizeof in, 1, file);
  std::rewind(file);
#pragma accel data map(a)
  {
    mix(a);
    if (std::fread(a, sizeof *a, 2, file) == 2)
      std::printf("fread %d %d\n", a[0], a[2]);
    mix(a);
    fill(a, 1, -5);
    std::printf("fill %d", a[0]);
#pragma accel update to(a[0 : 1])
    std::printf(" %d\n", a[8]);
  }
  std::fclose(file);
}

[[gnu::noinline]] static void useStack() {
  volatile char bytes[4096];
  for (volatile char &byte : bytes)
    byte = 0;
}

static void allocaInScope(int n) {
  int *kept;
#pragma accel data map(a)
  {
    mix(a);
    kept = static_cast<int *>(alloca(n * sizeof *a));
    std::memcpy(kept, a, n * sizeof *a);
  }
  useStack();
  std::printf("alloca %ld\n", total(kept, n));
}

static void unmappedTail() {
  auto *p = static_cast<int *>(mmap(nullptr, sizeof a, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
#pragma accel enter data map(to : p[0 : N])
  mix(p);
  munmap(p + N / 2, sizeof a / 2);
#pragma accel exit data map(from : p[0 : N / 2])
  std::printf("munmap %ld\n", total(p, N / 2));
}

static void freedUnseen() {
  constexpr int n = 1000;
  auto *p = static_cast<int *>(std::calloc(n, sizeof(int)));
#pragma accel enter data map(to : p[0 : n])
  mix(p, n);
  void (*volatile release)(void *) = std::free;
  release(p);
  void *fresh;
  if (posix_memalign(&fresh, 16, n * sizeof(int)))
    return;
  p = static_cast<int *>(fresh);
  fill(p, n, 1);
#pragma accel data map(p[0 : n])
  mix(p, n);
  std::printf("fresh %ld\n", total(p, n));
  std::free(p);
}

static void stringAroundMapping() {
  static char text[] = "[.......]";
#pragma accel data map(text[1 : 7])
  {
#pragma accel
    for (int i = 1; i < 8; i++)
      text[i] = char('a' + i);
    std::puts(text);
  }
}

int main(int argc, char **) {
  sameBytes();
  restOfPage();
  allocaInScope(64 * argc);
  unmappedTail();
  freedUnseen();
  stringAroundMapping();
}
