// Keeps arrays on a device from one of a region's loop nests to the next, with
// no data directive.

#ifndef ACCEL_RUNTIME_COHERENCE_RESIDENCE_H
#define ACCEL_RUNTIME_COHERENCE_RESIDENCE_H

#include "region/Footprint.h"

namespace accel::runtime {

/// Starts such a region, which accel_region_leave ends.
void beginResidence(const accel_site &Site, void **State);

/// Whether this thread is in the host code of such a region, and would map
/// Array. Needs lockDevices().
bool mayReside(const Footprint &Array);

/// Whether some of these bytes are mapped so. Needs lockDevices().
bool isResident(Range Bytes);

/// Maps it until that region ends.
void reside(const Footprint &Array, const accel_site &Site);

} // namespace accel::runtime

#endif
