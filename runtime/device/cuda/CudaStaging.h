// Copies between pageable host memory and a GPU, through pinned buffers.

#ifndef ACCEL_RUNTIME_DEVICE_CUDA_CUDASTAGING_H
#define ACCEL_RUNTIME_DEVICE_CUDA_CUDASTAGING_H

#include "device/cuda/CudaDriver.h"

#include <array>

namespace accel::runtime {

/// The host fills or empties one buffer while the GPU works on the other. An
/// upload therefore waits for nothing until both are full. The stream's context
/// must be current in every call.
class CudaStaging {
public:
  explicit CudaStaging(CUstream Stream);

  /// Host memory that \p IsPinned needs no stop in the buffers.
  void upload(Address To, const std::byte *From, Rows Shape,
              bool IsPinned = false);
  void download(std::byte *To, Address From, Rows Shape, bool IsPinned = false);

private:
  struct Buffer {
    std::byte *Memory = nullptr;
    /// Recorded after the last copy that uses the memory.
    CUevent Free = nullptr;
  };

  std::byte *reserve(size_t Bytes);
  void send(Address To, const std::byte *Pinned, Rows Shape);
  void fetch(std::byte *Pinned, Address From, Rows Shape);

  CUstream Stream;
  std::array<Buffer, 2> Buffers;
  size_t Filled = 0;
};

} // namespace accel::runtime

#endif
