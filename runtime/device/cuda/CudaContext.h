// A GPU's primary context, which the runtime shares with the user's own code.

#ifndef ACCEL_RUNTIME_DEVICE_CUDA_CUDACONTEXT_H
#define ACCEL_RUNTIME_DEVICE_CUDA_CUDACONTEXT_H

#include "device/cuda/CudaDriver.h"
#include "support/Unwind.h"

namespace accel::runtime {

/// Makes a context current while it lives, and then restores the thread's own.
class CurrentContext {
public:
  explicit CurrentContext(CUcontext Context) : Cleanup(push(Context)) {}

private:
  using Function = void (*)();
  /// Returns the function that pops the context again.
  static Function push(CUcontext Context);

  Finally<Function> Cleanup;
};

/// The context and our stream in it, until the next cudaDeviceReset. Every
/// function may throw DeviceError.
class CudaContext {
public:
  explicit CudaContext(CUdevice Device);

  /// Whether the program has reset the context, which frees all that the
  /// runtime had in it.
  bool wasReset();
  /// Makes the context current. Throws if it was reset.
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
  /// An allocation by which to detect a reset, which keeps the context's handle
  /// but frees its memory. A later allocation may get the same address, but
  /// never the same number.
  Address Witness = 0;
  uint64_t WitnessNumber = 0;
  std::atomic<bool> IsGone = false;
};

} // namespace accel::runtime

#endif
