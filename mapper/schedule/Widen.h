// A rewrite of a region that only a GPU's many threads repay.

#ifndef ACCEL_MAPPER_SCHEDULE_WIDEN_H
#define ACCEL_MAPPER_SCHEDULE_WIDEN_H

#include "ir/Nest.h"

namespace accel {

struct ScheduledRegion {
  Region Model;
  Nest Tree;
};

/// Makes the statements with few parallel loops read copies, if that gives them
/// more. The schedule of \p Given is for a GPU.
ScheduledRegion widenByCopies(ScheduledRegion Given);

} // namespace accel

#endif
