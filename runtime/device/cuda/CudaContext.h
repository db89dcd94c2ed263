// A GPU's primary context, which the runtime shares with the user's own code.

#ifndef ACCEL_RUNTIME_DEVICE_CUDA_CUDACONTEXT_H
#define ACCEL_RUNTIME_DEVICE_CUDA_CUDACONTEXT_H

#include "device/cuda/CudaDriver.h"
#include "support/Unwind.h"

namespace accel::runtime {

/// Makes a context current, and then gives the thread its own back.
class CurrentContext {
public:
  explicit CurrentContext(CUcontext Context) : Cleanup(push(Context)) {}

private:
  using Function = void (*)();
  /// Returns what undoes it.
  static Function push(CUcontext Context);

  Finally<Function> Cleanup;
};

/// The context and our stream in it, until the next cudaDeviceReset. Every
/// function may throw DeviceError.
class CudaContext {
public:
  explicit CudaContext(CUdevice Device);

  /// Whether the user has destroyed it, with all that we had in it.
  bool wasReset();
  /// Throws if so.
  [[nodiscard]] CurrentContext enter();

  CUstream stream() const { return Stream; }
  bool isBusy();
  /// Waits for our stream.
  void synchronize();
  /// Waits for every stream, here and in the thread's own current context.
  void synchronizeAll();

private:
  CUcontext Handle = nullptr;
  CUstream Stream = nullptr;
  /// A reset keeps the handle but frees this allocation. Another may get its
  /// address, but never its number.
  Address Witness = 0;
  uint64_t WitnessNumber = 0;
  std::atomic<bool> IsGone = false;
};

} // namespace accel::runtime

#endif
