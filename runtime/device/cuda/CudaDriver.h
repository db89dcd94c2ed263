// Loads the CUDA driver, and turns its results into errors that name the call.

#ifndef ACCEL_RUNTIME_DEVICE_CUDA_CUDADRIVER_H
#define ACCEL_RUNTIME_DEVICE_CUDA_CUDADRIVER_H

#include "device/Device.h"
#include "device/cuda/CudaTypes.h"

#include <span>
#include <string>

namespace accel::runtime {

/// Throws "cuInit failed: CUDA_ERROR_NO_DEVICE (...)".
[[noreturn]] void throwFailure(const char *Function, CUresult Result);

/// A driver function. Calling it throws DeviceError on failure; calling
/// Unchecked returns the result instead.
template <typename... Parameters> struct CudaFunction {
  const char *Name = nullptr;
  CUresult (*Unchecked)(Parameters...) = nullptr;

  void operator()(Parameters... Arguments) const {
    check(Unchecked(Arguments...));
  }

  void check(CUresult Result) const {
    if (Result != CUDA_SUCCESS)
      throwFailure(Name, Result);
  }
};

struct CudaDriver {
#define ACCEL_CUDA_FUNCTION(Name, ...) CudaFunction<__VA_ARGS__> Name = {#Name};
#include "device/cuda/CudaFunctions.def"
};

/// The machine has no NVIDIA driver. Under `auto`, that is not a fault.
struct NoCudaDriver : DeviceError {
  using DeviceError::DeviceError;
};

/// The process is exiting, or is the child of one that had started CUDA. That
/// is no fault, whichever device was chosen.
struct CudaIsGone : DeviceError {
  using DeviceError::DeviceError;
};

/// Loads the library on first use, but does not initialise it.
const CudaDriver &cuda();

/// Starts CUDA, and returns the number of devices.
int countCudaDevices();

/// Unlike cuPointerGetAttribute, this succeeds for the host's memory too.
template <typename Value>
CUresult queryPointer(Address Where, CUpointer_attribute What, Value &Result) {
  void *Room = &Result;
  return cuda().cuPointerGetAttributes.Unchecked(1, &What, &Room, Where);
}

/// Whether the driver has been found in this process, whoever loaded it.
inline std::atomic<bool> CudaWasSeen = false;
/// Looks for the driver. False while nobody has loaded it.
bool mayHaveCudaMemory();
/// Whether this is device or managed memory. It never loads the driver.
bool isCudaMemory(Address Where);
/// An aligned block of this size belongs either all to CUDA or all to the host.
inline constexpr Address CudaGranule = 64 << 10;

/// The first of Probes that is in CUDA's memory, or 0. LastOfHost caches the
/// granule that was last found to be the host's; if the first probe is in it,
/// the driver is not asked.
inline Address firstInCuda(std::span<const Address> Probes,
                           std::atomic<Address> &LastOfHost) {
  Address Granule = Probes.front() & -CudaGranule;
  if (LastOfHost.load(std::memory_order_relaxed) == Granule)
    return 0;
  for (Address Probe : Probes)
    if (isCudaMemory(Probe))
      return Probe;
  LastOfHost.store(Granule, std::memory_order_relaxed);
  return 0;
}

/// What the driver knows of an address in its memory.
struct CudaPointer {
  int Ordinal = 0;
  unsigned IsManaged = 0;
  /// The addresses that were reserved along with it.
  Range Reserved;

  explicit CudaPointer(Address Where);
};

struct CudaProperties {
  CUdevice Handle = 0;
  std::string Name;
  /// The compute capability: 90 for 9.0.
  int Capability = 0;
  int Multiprocessors = 0;
  size_t MemoryBytes = 0;
  bool ReachesPageableMemory = false;
  /// Whether managed pages move when they are touched, or prefetched.
  bool MigratesPages = false;
  Speed Peak;

  explicit CudaProperties(int Ordinal);
};

} // namespace accel::runtime

#endif
