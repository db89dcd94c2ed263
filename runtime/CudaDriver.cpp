// Loads the CUDA driver.

#include "CudaDriver.h"

#include "Diagnostics.h"
#include "Locks.h"
#include "Startup.h"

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
    throw DeviceError(format("the CUDA driver has no %s", Entry.Name));
}

static CudaDriver loadDriver() {
  void *Handle = dlopen(Library, RTLD_NOW | RTLD_LOCAL);
  if (!Handle)
    throw NoCudaDriver(format("no CUDA driver (%s)", dlerror()));
  CudaDriver Driver;
#define ACCEL_CUDA_FUNCTION(Name, ...) bind(Handle, Driver.Name);
#include "CudaFunctions.def"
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
    return format("%s failed with error %u", Function, unsigned(Result));
  return format("%s failed: %s (%s)", Function, Name, Text);
}

static const pid_t FirstProcess = getpid();

void throwFailure(const char *Function, CUresult Result) {
  if (Result == CUDA_ERROR_DEINITIALIZED ||
      (Result == CUDA_ERROR_NOT_INITIALIZED && getpid() != FirstProcess))
    throw CudaIsGone(describeFailure(Function, Result));
  throw DeviceError(describeFailure(Function, Result));
}

int countCudaDevices() {
  int Count = 0;
  cuda().cuInit(0);
  cuda().cuDeviceGetCount(&Count);
  return Count;
}

/// Whether a loaded object is named like the driver. Asking dlopen about one
/// that is not loaded would search the whole library path.
static bool hasDriverFile() {
  // The child of a fork would find the loader's own lock held for ever.
  auto Lock = lockTables();
  return dl_iterate_phdr(
      [](dl_phdr_info *Info, size_t, void *) -> int {
        return std::strstr(Info->dlpi_name, "libcuda.so") != nullptr;
      },
      nullptr);
}

/// Changes every few milliseconds, and is much cheaper to read than now().
static int64_t clockTick() {
  timespec Time = {};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &Time);
  return Time.tv_sec * 1'000'000'000 + Time.tv_nsec;
}

/// Looks once a tick, since it takes many to load the driver, start it and
/// allocate.
static void lookForDriver() {
  static std::atomic<int64_t> TickSeen = 0;
  int64_t Tick = clockTick();
  if (Tick == TickSeen)
    return;
  if (hasDriverFile() && dlopen(Library, RTLD_LAZY | RTLD_NOLOAD))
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
  // The call fails for ordinary memory, and before anyone has started CUDA.
  CUmemorytype Type = CU_MEMORYTYPE_HOST;
  return mayHaveCudaMemory() &&
         cuda().cuPointerGetAttribute.Unchecked(
             &Type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, Where) == CUDA_SUCCESS &&
         Type == CU_MEMORYTYPE_DEVICE;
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
  cuda().cuDeviceTotalMem_v2(&MemoryBytes, Handle);
  std::array<char, 256> Text = {};
  cuda().cuDeviceGetName(Text.data(), Text.size() - 1, Handle);
  Name = Text.data();
}

} // namespace accel::runtime
