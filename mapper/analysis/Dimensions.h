// Lists of the schedule's loops.

#ifndef ACCEL_MAPPER_ANALYSIS_DIMENSIONS_H
#define ACCEL_MAPPER_ANALYSIS_DIMENSIONS_H

#include "analysis/Scope.h"

namespace accel {

using Dimensions = std::vector<const Dimension *>;

/// \p Outer at one value of each of \p Band.
Scope atEach(Scope Outer, const Dimensions &Band);

Dimensions bandOf(const Nest &Tree);

} // namespace accel

#endif
