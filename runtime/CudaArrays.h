// Arrays that a region is given as CUDA's own pointers. Nothing here loads the
// driver or starts CUDA.

#ifndef ACCEL_RUNTIME_CUDAARRAYS_H
#define ACCEL_RUNTIME_CUDAARRAYS_H

#include "RegionState.h"

namespace accel::runtime {

/// Whether there is one. The request must have passed its tests.
bool usesCudaMemory(const accel_request &Request, RegionState &State);

/// Before a run on the CPU, for which Why is the reason. Ends the program if
/// the run would fault on such an array, and warns once if it might: a correct
/// program may pass a pointer that the region does not follow.
void checkReachableFromHost(const accel_request &Request, const char *Why);

} // namespace accel::runtime

#endif
