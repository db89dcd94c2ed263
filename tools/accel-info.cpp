// accel-info: where regions can run on this machine, and what is missing.

#include "device/cuda/CudaDriver.h"
#include "support/Machine.h"
#include "support/Settings.h"

#include <array>
#include <cstdio>
#include <string_view>
#include <unistd.h>

using namespace accel::runtime;

static void printToolkit() {
  if (std::string_view(ACCEL_TOOLKIT_VERSION).empty())
    std::puts("toolkit:  none at build time; it is optional, and serves to "
              "check GPU kernels for spills");
  else if (access(ACCEL_TOOLKIT_ROOT, F_OK) != 0)
    std::puts("toolkit:  no longer in " ACCEL_TOOLKIT_ROOT
              "; name one with --accel-cuda-path=DIR");
  else
    std::puts("toolkit:  CUDA " ACCEL_TOOLKIT_VERSION
              " in " ACCEL_TOOLKIT_ROOT);
}

static void printCpu() {
  constexpr std::array Levels = {"baseline", "x86-64-v3 (AVX2)",
                                 "x86-64-v4 (AVX-512)"};
  std::printf("cpu:      %u worker%s, %s kernels\n", settings().Threads,
              settings().Threads == 1 ? "" : "s", Levels[cpuLevel()]);
}

static void printGpus() {
  try {
    int Version = 0;
    cuda().cuDriverGetVersion(&Version);
    std::printf("driver:   for CUDA %d.%d\n", Version / 1000,
                Version % 1000 / 10);
    for (int Ordinal = 0, Count = countCudaDevices(); Ordinal < Count;
         ++Ordinal) {
      CudaProperties Gpu(Ordinal);
      std::printf("cuda:%d    %s, sm_%d, %d multiprocessors, %zu MiB\n",
                  Ordinal, Gpu.Name.c_str(), Gpu.Capability,
                  Gpu.Multiprocessors, Gpu.MemoryBytes >> 20);
    }
  } catch (const NoCudaDriver &Error) {
    std::printf("cuda:     %s; install NVIDIA's driver to use a GPU\n",
                Error.what());
  } catch (const DeviceError &Error) {
    std::printf("cuda:     %s\n", Error.what());
  }
}

int main(int Argc, char **Argv) {
  if (Argc > 1) {
    bool Asked = std::string_view(Argv[1]) == "--help";
    std::fputs("usage: accel-info\nLists the devices that regions can run on, "
               "and what is missing.\n",
               Asked ? stdout : stderr);
    return Asked ? 0 : 2;
  }
  std::printf("accel:    " ACCEL_VERSION ", runtime interface %d\n",
              ACCEL_ABI_VERSION);
  std::printf("selected: %s\n", nameOf(settings().Device.load().Kind));
  printCpu();
  printToolkit();
  printGpus();
}
