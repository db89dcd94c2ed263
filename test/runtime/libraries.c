// One directive keeps data resident for regions in a shared library and in a
// plug-in, which is unloaded and loaded again.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc -shared -fPIC %S/Inputs/step.c -o libstep.so
// RUN: cp libstep.so plugin.so
// RUN: %cc %s -L. -lstep -Wl,-rpath,%t -o main
// RUN: %clang -w %s %S/Inputs/step.c -DPLAIN -o plain
// RUN: ./plain > expected
// RUN: env ACCEL_DEVICE=cpu ./main | diff expected -
// RUN: env ACCEL_DEVICE=emu ./main | diff expected -
// RUN: env ACCEL_DEVICE=emu ACCEL_PROFILE=trace.json ./main 2>&1 | FileCheck %s
//
// Six runs, and each array has crossed once.
// CHECK-DAG: {{ 0 +0 +0 +4000 +emu .*}}libraries.c
// CHECK-DAG: {{ 6 +6 +8000 +0 +emu .*}}step.c:2

#include "Inputs/show.h"

#include <dlfcn.h>

enum { N = 1000 };
static unsigned a[N], b[N];

void step(int n, unsigned *out, const unsigned *in);

static void stepInPlugin(void) {
#ifdef PLAIN
  step(N, a, b);
#else
  void *plugin = dlopen("./plugin.so", RTLD_NOW);
  ((__typeof__(step) *)dlsym(plugin, "step"))(N, a, b);
  dlclose(plugin);
#endif
}

int main(void) {
  fill(N, b, 1);
#pragma accel data map(tofrom : a) map(to : b)
  for (int t = 0; t < 3; t++) {
    step(N, a, b);
    stepInPlugin();
  }
  show("a", N, a);
}
