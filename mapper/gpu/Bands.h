// Reshapes a site's outer band into the loops that a grid should span.

#ifndef ACCEL_MAPPER_GPU_BANDS_H
#define ACCEL_MAPPER_GPU_BANDS_H

#include "analysis/Scope.h"

namespace accel::gpu {

/// An equivalent of \p Tree, in which directly nested bands are one, and whose
/// outermost band fills its bounding box well.
Nest reshapeBands(const Scope &Here, const Nest &Tree);

} // namespace accel::gpu

#endif
