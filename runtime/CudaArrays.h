// Arrays that a region is given as CUDA's own pointers. Nothing here loads the
// driver or starts CUDA.

#ifndef ACCEL_RUNTIME_CUDAARRAYS_H
#define ACCEL_RUNTIME_CUDAARRAYS_H

#include "CudaDriver.h"
#include "Footprint.h"
#include "RegionState.h"

namespace accel::runtime {

/// An address in array I if that is in CUDA's memory, and otherwise 0. Without
/// boxes, its base stands for it.
inline Address addressInCuda(const accel_request &Request, RegionState &State,
                             int64_t I, bool KnowsBoxes) {
  const accel_array &Array = Request.arrays[I];
  if (Request.region->arrays[I].flags & ACCEL_ARRAY_HOST_ONLY ||
      (KnowsBoxes && Array.touched.bytes <= 0))
    return 0;
  Address Base = addressOf(Array.base);
  Range Hull =
      KnowsBoxes ? hullOf(Array, Array.touched, Request.region->arrays[I].rank)
                 : Range();
  return firstInCuda(probesOf(Hull, Base), State.HostAddresses[I]);
}

/// The request must have passed its tests.
inline bool usesCudaMemory(const accel_request &Request, RegionState &State) {
  for (int64_t I = 0; I < Request.region->array_count; ++I)
    if (addressInCuda(Request, State, I, /*KnowsBoxes=*/true))
      return true;
  return false;
}

/// The slow part of checkReachableFromHost.
void checkEachArray(const accel_request &Request, RegionState &State,
                    const char *Why);

/// Before a run on the CPU, for which Why is the reason. Ends the program if
/// the run would fault on such an array, and warns once if it might: a correct
/// program may pass a pointer that the region does not follow. So that programs
/// without CUDA pay nothing, only a region's first call looks for the driver.
inline void checkReachableFromHost(const accel_request &Request,
                                   const char *Why) {
  RegionState &State = RegionState::of(*Request.region);
  if (CudaWasSeen || !State.HasLookedForCuda)
    checkEachArray(Request, State, Why);
}

} // namespace accel::runtime

#endif
