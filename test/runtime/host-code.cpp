// Host code in a file that has data directives needs no `update`.
// RUN: %compare -O0
// RUN: %compare -O2
// RUN: %compare -O3 -g -fno-builtin

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <vector>

constexpr int N = 50000;

[[gnu::noinline]] static void mix(int *a, int n = N) {
#pragma accel
  for (int i = 0; i < n; i++)
    a[i] = (a[i] * 3 + i) % 1009;
}

static void show(const char *what, const int *a, int n = N) {
  std::printf("%s %ld\n", what,
              std::accumulate(a, a + n, 0L, [](long h, int x) {
                return (h * 31 + x) % 1000003;
              }));
}

static void accesses(int *a) {
#pragma accel data map(a[0 : N])
  {
    auto step = [&](const char *what, auto change) {
      mix(a);
      change();
      mix(a);
      show(what, a);
    };
    step("element", [&] { a[7] = a[N - 1]; });
    step("strided", [&] {
      for (int i = N - 1; i >= 0; i -= 3)
        a[i] = i;
    });
    step("shifted", [&] {
      for (int i = 0; i < N - 1; i++)
        a[i] = a[i + 1];
    });
    step("gathered", [&] {
      for (int i = 0; i < N; i++)
        a[i] = a[(i * 7L + 5) % N];
    });
    step("sometimes", [&] {
      for (int i = 0; i < N; i++)
        if (i % 7 < 3)
          a[i] = 1;
    });
    step("early", [&] {
      for (int i = 0; i < N && a[i + 1] != 17; i++)
        a[i] = 0;
    });
    step("atomic", [&] { __atomic_fetch_add(a + 9, 2, __ATOMIC_RELAXED); });
    step("sorted", [&] { std::sort(a + 100, a + 30000); });
    step("moved", [&] { std::memmove(a + 5, a + 2000, 9000); });
    step("scanned", [&] { std::sscanf("42", "%d", a + 11); });
    step("filed", [&] {
      std::FILE *file = std::tmpfile();
      std::fwrite(a, sizeof *a, 3000, file);
      std::rewind(file);
      std::printf("%zu\n", std::fread(a + 4000, sizeof *a, 9000, file));
      std::fclose(file);
    });
  }
}

[[gnu::noinline]] static void onStack(int value) {
  int local[500];
  std::fill_n(local, 500, value);
#pragma accel enter data map(to : local)
  mix(local, 500);
  show("stack", local, 500);
  mix(local, 500);
}

/// Each of these leaves a mapping behind, unless the end of its memory ends it.
static void lifetimes() {
  for (int round = 0; round < 3; round++) {
    auto *zeros = static_cast<int *>(std::calloc(N / 50, sizeof(int)));
    mix(zeros, N / 50);
#pragma accel enter data map(to : zeros[0 : N / 50])
    mix(zeros, N / 50);
    zeros = static_cast<int *>(std::realloc(zeros, N * sizeof(int)));
    show("grown", zeros, N / 50);
    std::free(zeros);

    std::vector<int> ones(N, 1);
#pragma accel enter data map(to : ones.data()[0 : N])
    mix(ones.data());
    show("vector", ones.data());
    mix(ones.data());
    onStack(round);
  }
}

int main() {
  std::vector<int> a(N);
  accesses(a.data());
  lifetimes();
}
