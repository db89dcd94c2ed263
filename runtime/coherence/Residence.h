// Keeps arrays on a device between regions, with no data directive.
//
// This serves a region whose outer code stays on the host, such as a time loop,
// and the scopes that the compiler finds around several regions. Each array is
// mapped on first use, and is copied back at the end.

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

/// Whether another thread has mapped any of them so. This thread's host code
/// may then not announce its accesses. Needs lockDevices().
bool isResidentElsewhere(Range Bytes);

/// Whether this thread is in a scope that no pragma has asked for.
bool isResidenceImplicit();

/// Maps Array until the enclosing region ends.
void reside(const Footprint &Array, const accel_site &Site);

} // namespace accel::runtime

#endif
