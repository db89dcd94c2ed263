// ACCEL_VERIFY: finds the `update` directives that are missing around calls of
// uninstrumented code.
//
// Under ACCEL_VERIFY the host always has the right values. These functions
// track which bytes would be stale on the host in a normal run. They need
// lockDevices().

#ifndef ACCEL_RUNTIME_COHERENCE_MISSINGUPDATES_H
#define ACCEL_RUNTIME_COHERENCE_MISSINGUPDATES_H

#include "coherence/Mapping.h"
#include "region/Footprint.h"

namespace accel::runtime {

/// Called before a region's kernels use an array in Mapped. Throws DeviceError.
void checkForMissingUpdates(Mapping &Mapped, const Footprint &Array,
                            const accel_site &Region);
/// Called after the kernels have written these bytes.
void noteResults(Mapping &Mapped, const RangeSet &Bytes,
                 const accel_site &Region);
/// Called for an `update`, and for an announced access of host code.
void noteUpdate(Mapping &Mapped, const RangeSet &Bytes, bool ToDevice);
/// Called before a mapping ends.
void noteEnd(Mapping &Mapped);

/// Called when a function of another file has been passed Pointer, and has
/// returned without running a region.
void noteHandover(Mapping &Mapped, Address Pointer, const char *Callee,
                  const accel_site &Call);

} // namespace accel::runtime

#endif
