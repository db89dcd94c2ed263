// Messages use the user's names, and the clauses that they suggest compile.
// RUN: %accel-cc -std=c++20 --accel-targets=emu -Rpass-missed=accel -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %accel-cc -std=c++20 --accel-targets=emu -Rpass-missed=accel -c %s -o %t.o -DFOLLOWED 2>&1 | FileCheck %s --check-prefix=FOLLOWED

// FOLLOWED-NOT: to allow that

#include <span>
#include <utility>

void pointee(std::span<float> all, float *sum) {
#ifdef FOLLOWED
#pragma accel reduction(+ : sum[0 : 1])
#else
#pragma accel
#endif
  // CHECK-DAG: the loop over 'each' keeps its order: {{.*}} add reduction(+: sum[0:1])
  for (float each : all)
    *sum += each;
}

void local(int n, const float *x, float *out) {
#pragma accel
  for (int i = 0; i < n; i++) {
    float m = 0;
#ifdef FOLLOWED
#pragma accel loop reduction(+ : m)
#endif
    // CHECK-DAG: put '#pragma accel loop reduction(+: m)' before it
    for (int j = 0; j < n; j++)
      m += x[i * n + j];
    out[i] = m;
  }
}

static std::span<float> row(float *a, size_t i) { return {a + i * 8, 8}; }

void rows(int n, float *a) {
#pragma accel
  for (int i = 0; i < n; i++)
    // CHECK-DAG: advice.cpp:[[@LINE+1]]:5: remark: {{.*}} this makes a 'std::span<float>', which holds a pointer
    row(a, i)[0] = 1;
}

void range(std::span<int> all) {
#pragma accel
  // CHECK-DAG: depend on each other through 'all'
  for (int &each : all)
    each += all[0];
}

void unseen(int n, int *a, std::pair<int, int> given) {
#pragma accel
  for (int i = 0; i < n; i++) {
    struct Two {
      int x, y;
    } constexpr two{1, 2};
    // CHECK-DAG: the declaration of 'two' cannot be followed to here
    a[i] = [](int k) { return two.y + k; }(i);
  }
  auto [first, second] = given;
  [&] {
#pragma accel
    // CHECK-DAG: 'first' is not a plain variable; copy it into one
    for (int i = 0; i < first; i++)
      a[i] = 0;
  }();
}
