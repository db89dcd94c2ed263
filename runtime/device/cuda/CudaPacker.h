// Gathers strided bytes into one run on the GPU, and scatters them back.
//
// The copy engine moves narrow rows slowly, and takes a call for each plane of
// a box. A kernel of the runtime's own has neither cost.

#ifndef ACCEL_RUNTIME_DEVICE_CUDA_CUDAPACKER_H
#define ACCEL_RUNTIME_DEVICE_CUDA_CUDAPACKER_H

#include "device/cuda/CudaDriver.h"

namespace accel::runtime {

/// The stream's context must be current in every call.
class CudaPacker {
public:
  /// The most bytes that one call takes.
  static constexpr size_t MostBytes = 4 << 20;

  /// Whether a copy is faster through a packed buffer.
  static bool gains(const Rows &Shape);

  /// Compiles the kernels.
  explicit CudaPacker(CUstream Stream);

  void pack(Address Packed, Address Strided, const Rows &Shape) {
    launch(Packed, Strided, Shape, /*Packs=*/true);
  }
  void unpack(Address Packed, Address Strided, const Rows &Shape) {
    launch(Packed, Strided, Shape, /*Packs=*/false);
  }

private:
  void launch(Address Packed, Address Strided, const Rows &Shape, bool Packs);

  CUstream Stream;
  /// They move single bytes, and aligned words of four.
  CUfunction ByBytes = nullptr, ByWords = nullptr;
};

} // namespace accel::runtime

#endif
