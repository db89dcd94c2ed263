// Arrays that a region is given as CUDA's own pointers.

#include "CudaArrays.h"

#include "Diagnostics.h"
#include "Footprint.h"
#include "Readable.h"

namespace accel::runtime {

void checkEachArray(const accel_request &Request, RegionState &State,
                    const char *Why) {
  State.HasLookedForCuda.store(true, std::memory_order_relaxed);
  if (!mayHaveCudaMemory())
    return;
  const accel_region &Region = *Request.region;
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
