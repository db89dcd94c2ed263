// Loading a library again and again does not pile up its regions' modules, and
// those of the regions that remain are not loaded twice.
//
// REQUIRES: ptxas
// RUN: %driver
// RUN: %accel-cc -O1 -shared -fPIC %S/Inputs/step.c -o %t.so
// RUN: %accel-cc -O1 %s %S/Inputs/step.c -o %t
// RUN: env LD_LIBRARY_PATH=%t.driver ACCEPT_PTX=1 ACCEL_DEVICE=cuda %t %t.so

#include <assert.h>
#include <dlfcn.h>
#include <sys/mman.h>

static unsigned a[1], b[1];

void step(int n, unsigned *out, const unsigned *in);

int main(int argc, char **argv) {
  int *modules = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "loadedModules");
  step(1, a, b);
  for (int round = 0; round < 30; round++) {
    void *plugin = dlopen(argv[1], RTLD_NOW);
    ((__typeof__(step) *)dlsym(plugin, "step"))(1, a, b);
    dlclose(plugin);
    // At times the next one has to go to another address.
    if (round % 3 == 0)
      assert(mmap(0, 16 << 10, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
             MAP_FAILED);
    int before = *modules;
    step(1, a, b);
    assert(*modules == before && before >= 2 && before <= 4);
  }
}
