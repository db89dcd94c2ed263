// Loads the CUDA driver.

#include "device/cuda/CudaDriver.h"

#include "support/CudaUse.h"
#include "support/Diagnostics.h"
#include "support/Locks.h"

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <cstring>
#include <ctime>
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

namespace accel::runtime {

/// The toolkit's libcuda.so, without the version, is only a stub.
static constexpr const char *Library = "libcuda.so.1";

template <typename Function> static void bind(void *Handle, Function &Entry) {
  Entry.Unchecked =
      reinterpret_cast<decltype(Entry.Unchecked)>(dlsym(Handle, Entry.Name));
  if (!Entry.Unchecked)
    throw DeviceError(fmt::format("the CUDA driver has no {}", Entry.Name));
}

/// Whether a loaded object's path contains Name. Asking dlopen about one that
/// is not loaded would search the whole library path.
static bool isLoaded(const char *Name) {
  // The lock keeps out a fork, whose child would inherit the loader's lock
  // held.
  auto Lock = lockTables();
  return dl_iterate_phdr(
      [](dl_phdr_info *Info, size_t, void *Wanted) -> int {
        return std::strstr(Info->dlpi_name, static_cast<char *>(Wanted)) !=
               nullptr;
      },
      const_cast<char *>(Name));
}

static CudaDriver loadDriver() {
  // dlopen would succeed, but give the driver a second C library, which knows
  // nothing of this process's threads.
  if (!isLoaded("libc.so"))
    throw NoCudaDriver("no CUDA driver (a program that is linked with -static "
                       "cannot load it)");
  void *Handle = dlopen(Library, RTLD_NOW | RTLD_LOCAL);
  if (!Handle)
    throw NoCudaDriver(fmt::format("no CUDA driver ({})", dlerror()));
  CudaDriver Driver;
#define ACCEL_CUDA_FUNCTION(Name, ...) bind(Handle, Driver.Name);
#include "device/cuda/CudaFunctions.def"
  CudaWasSeen = true;
  return Driver;
}

const CudaDriver &cuda() {
  static const CudaDriver Driver = loadDriver();
  return Driver;
}

static std::string describeFailure(const char *Function, CUresult Result) {
  const char *Name = nullptr, *Text = nullptr;
  cuda().cuGetErrorName.Unchecked(Result, &Name);
  cuda().cuGetErrorString.Unchecked(Result, &Text);
  if (!Name || !Text)
    return fmt::format("{} failed with error {}", Function, unsigned(Result));
  return fmt::format("{} failed: {} ({})", Function, Name, Text);
}

static const pid_t FirstProcess = getpid();

void throwFailure(const char *Function, CUresult Result) {
  if (Result == CUDA_ERROR_DEINITIALIZED ||
      (Result == CUDA_ERROR_NOT_INITIALIZED && getpid() != FirstProcess))
    throw CudaIsGone(describeFailure(Function, Result));
  using Scope = DeviceError::Scope;
  throw DeviceError(describeFailure(Function, Result),
                    Result == CUDA_ERROR_OUT_OF_MEMORY ? Scope::Run
                    : Result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES
                        ? Scope::Region
                        : Scope::Process);
}

int countCudaDevices() {
  int Count = 0;
  cuda().cuInit(0);
  cuda().cuDeviceGetCount(&Count);
  return Count;
}

/// Changes every few milliseconds, and is much cheaper to read than now().
static int64_t clockTick() {
  timespec Time = {};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &Time);
  return Time.tv_sec * 1'000'000'000 + Time.tv_nsec;
}

/// Checks at most once per clock tick. That is often enough, since it takes
/// many ticks to load the driver, start it and allocate memory.
static void lookForDriver() {
  static std::atomic<int64_t> TickSeen = 0;
  int64_t Tick = clockTick();
  if (Tick == TickSeen)
    return;
  DeferSignals Deferred;
  if (isLoaded("libcuda.so") && dlopen(Library, RTLD_LAZY | RTLD_NOLOAD))
    CudaWasSeen = true;
  TickSeen = Tick;
}

bool mayHaveCudaMemory() {
  // The parent may have been in the middle of loading the driver.
  if (isCudaAbandoned())
    return false;
  if (!CudaWasSeen)
    lookForDriver();
  return CudaWasSeen;
}

bool isCudaMemory(Address Where) {
  if (!mayHaveCudaMemory())
    return false;
  // The query fails if nobody has started CUDA yet. There is no other way to
  // ask that, so the failure is expected.
  DeferSignals Deferred;
  CUmemorytype Type = CU_MEMORYTYPE_HOST;
  return queryPointer(Where, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, Type) ==
             CUDA_SUCCESS &&
         Type == CU_MEMORYTYPE_DEVICE;
}

CudaPointer::CudaPointer(Address Where) {
  size_t Bytes = 0;
  std::array Wanted = {
      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_IS_MANAGED,
      CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void *, 4> Rooms = {&Ordinal, &IsManaged, &Reserved.Begin, &Bytes};
  cuda().cuPointerGetAttributes(Wanted.size(), Wanted.data(), Rooms.data(),
                                Where);
  Reserved.End = Reserved.Begin + Bytes;
}

CudaProperties::CudaProperties(int Ordinal) {
  cuda().cuDeviceGet(&Handle, Ordinal);
  auto Get = [&](CUdevice_attribute Attribute) {
    int Value = 0;
    cuda().cuDeviceGetAttribute(&Value, Attribute, Handle);
    return Value;
  };
  Capability = 10 * Get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
               Get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  Multiprocessors = Get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  ReachesPageableMemory = Get(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
  MigratesPages = Get(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
  // The clocks are in kHz. Memory moves its width in bits twice a cycle.
  const float Lanes = Capability <= 80 ? 64 : 128;
  Peak = {
      Lanes * float(Multiprocessors) *
          float(Get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)) * 1e-6F,
      float(Get(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)) / 4 *
          float(Get(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)) * 1e-6F,
      float(Get(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO))};
  // A GPU that shares the host's memory may report no clock for it.
  if (Peak.Operations * Peak.Bytes * Peak.DoubleCost == 0)
    Peak = {};
  cuda().cuDeviceTotalMem_v2(&MemoryBytes, Handle);
  std::array<char, 256> Text = {};
  cuda().cuDeviceGetName(Text.data(), Text.size() - 1, Handle);
  Name = Text.data();
}

} // namespace accel::runtime
