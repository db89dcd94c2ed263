// Starts devices, and remembers which could not be started.

#ifndef ACCEL_RUNTIME_DEVICE_STARTUP_H
#define ACCEL_RUNTIME_DEVICE_STARTUP_H

#include "device/Device.h"
#include "support/CudaUse.h"

namespace accel::runtime {

Device &emuDevice();

/// The emu or CUDA device that a selection stands for; under `auto`, this
/// rank's GPU. It may wait for CUDA to start. Throws DeviceError.
Device &deviceFor(Selection Choice);

/// Starts CUDA, but none of its devices. Throws DeviceError.
int countGpus();

/// The state of the GPU that `auto` would use. Once it is Finished, deviceFor
/// does not wait. It becomes Unusable if deviceFor then throws.
enum class CudaStatus : uint8_t { Untried, Starting, Finished, Unusable };

CudaStatus cudaStatus();
void startCudaInBackground();
/// Waits at most this long for that start, and returns whether it is over.
bool awaitCuda(int64_t Nanoseconds);
/// Of that GPU once it has started, and until then of a typical one.
Speed speedOfGpu();

/// For the child of a fork, which cannot use CUDA if its parent has started it.
void abandonCuda();

/// Waits for every device that has been started. Needs lockDevices().
void synchronizeDevices();

} // namespace accel::runtime

#endif
