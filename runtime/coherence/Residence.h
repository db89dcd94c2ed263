// Keeps arrays on a device between the loop nests of one region, with no data
// directive.
//
// This serves a region whose outer code stays on the host, such as a time loop.
// Each array that a nest uses is mapped on first use, and is copied back when
// the outer region ends.

#ifndef ACCEL_RUNTIME_COHERENCE_RESIDENCE_H
#define ACCEL_RUNTIME_COHERENCE_RESIDENCE_H

#include "region/Footprint.h"

namespace accel::runtime {

/// Starts such a region, which accel_region_leave ends.
void beginResidence(const accel_site &Site, void **State);

/// Whether this thread is in the host code of such a region, and Array
/// qualifies for being mapped. Needs lockDevices().
bool mayReside(const Footprint &Array);

/// Whether any of these bytes were mapped by `reside`. Needs lockDevices().
bool isResident(Range Bytes);

/// Maps Array until the enclosing region ends.
void reside(const Footprint &Array, const accel_site &Site);

} // namespace accel::runtime

#endif
