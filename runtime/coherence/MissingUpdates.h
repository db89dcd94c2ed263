// ACCEL_VERIFY: finds the `update` directives that unseen code lacks.
//
// Under ACCEL_VERIFY the host always has the right values. These functions keep
// track of what it would lack otherwise. They need lockDevices().

#ifndef ACCEL_RUNTIME_COHERENCE_MISSINGUPDATES_H
#define ACCEL_RUNTIME_COHERENCE_MISSINGUPDATES_H

#include "coherence/Mapping.h"
#include "region/Footprint.h"

namespace accel::runtime {

/// Before a region's kernels use an array in Mapped. Throws DeviceError.
void checkForMissingUpdates(Mapping &Mapped, const Footprint &Array,
                            const accel_site &Region);
/// After they have written these bytes.
void noteResults(Mapping &Mapped, const RangeSet &Bytes,
                 const accel_site &Region);
/// For an `update`, or an access that the runtime follows.
void noteUpdate(Mapping &Mapped, const RangeSet &Bytes, bool ToDevice);
/// Before a mapping ends.
void noteEnd(Mapping &Mapped);

/// A function of another file was handed Pointer, and has run no region.
void noteHandover(Mapping &Mapped, Address Pointer, const char *Callee,
                  const accel_site &Call);

} // namespace accel::runtime

#endif
