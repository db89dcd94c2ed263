// Finds the arrays that a region is given as CUDA's own pointers. Nothing here
// loads the driver or starts CUDA.

#ifndef ACCEL_RUNTIME_REGION_CUDAARRAYS_H
#define ACCEL_RUNTIME_REGION_CUDAARRAYS_H

#include "device/cuda/CudaDriver.h"
#include "region/Footprint.h"
#include "region/RegionState.h"

namespace accel::runtime {

/// An address in array I if the array is in CUDA's memory, and otherwise 0. If
/// the boxes are unknown, only its base is tested.
inline Address addressInCuda(const accel_request &Request, RegionState &State,
                             int64_t I, bool KnowsBoxes) {
  const accel_array &Array = Request.arrays[I];
  if (KnowsBoxes && Array.touched.bytes <= 0)
    return 0;
  Address Base = addressOf(Array.base);
  Range Hull =
      KnowsBoxes ? hullOf(Array, Array.touched, Request.region->arrays[I].rank)
                 : Range{Base - 1, Base + 1};
  return firstInCuda(probesOf(Hull, Base), State.HostAddresses[I]);
}

/// Whether kernels would use CUDA's memory. The request must have passed its
/// tests.
inline bool usesCudaMemory(const accel_request &Request, RegionState &State) {
  for (int64_t I = 0; I < Request.region->array_count; ++I)
    if (!(Request.region->arrays[I].flags & ACCEL_ARRAY_HOST_ONLY) &&
        addressInCuda(Request, State, I, knowsBoxes(Request)))
      return true;
  return false;
}

/// Whether the original code may touch CUDA's memory, if only for a loop bound.
inline bool mayTouchCudaMemory(const accel_request &Request) {
  RegionState &State = RegionState::of(*Request.region);
  for (int64_t I = 0; I < Request.region->array_count; ++I)
    if (addressInCuda(Request, State, I, knowsBoxes(Request)))
      return true;
  return false;
}

} // namespace accel::runtime

#endif
