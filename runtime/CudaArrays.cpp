// Arrays that a region is given as CUDA's own pointers.

#include "CudaArrays.h"

#include "CudaDriver.h"
#include "Diagnostics.h"
#include "Footprint.h"
#include "Readable.h"

namespace accel::runtime {

/// An address in array I if that is in CUDA's memory, and otherwise 0. Without
/// boxes, its base stands for it.
static Address addressInCuda(const accel_request &Request, RegionState &State,
                             int64_t I, bool KnowsBoxes) {
  const accel_array &Array = Request.arrays[I];
  if (Request.region->arrays[I].flags & ACCEL_ARRAY_HOST_ONLY ||
      (KnowsBoxes && Array.touched.bytes <= 0))
    return 0;
  Address First =
      addressOf(Array.base) + (KnowsBoxes ? Array.touched.offset : 0);
  return isCudaMemory(First, State.HostAddresses[I]) ? First : 0;
}

bool usesCudaMemory(const accel_request &Request, RegionState &State) {
  for (int64_t I = 0; I < Request.region->array_count; ++I)
    if (addressInCuda(Request, State, I, /*KnowsBoxes=*/true))
      return true;
  return false;
}

void checkReachableFromHost(const accel_request &Request, const char *Why) {
  const accel_region &Region = *Request.region;
  RegionState &State = RegionState::of(Region);
  bool KnowsBoxes = knowsBoxes(Request);
  for (int64_t I = 0; I < Region.array_count; ++I) {
    Address Where = addressInCuda(Request, State, I, KnowsBoxes);
    // The host can use managed memory.
    if (!Where || isReadable(Range{Where, Where + 1}))
      continue;
    std::string Text = format(
        "'%s' points into CUDA's memory, but the region has to run on the CPU",
        Region.arrays[I].name);
    if (KnowsBoxes && Request.arrays[I].readable)
      fatal(Region.site, Text + ": " + Why);
    if (!State.WarnedOfCudaArray.exchange(true))
      warn(Region.site, Text + ", and will crash if it goes there: " + Why);
  }
}

} // namespace accel::runtime
