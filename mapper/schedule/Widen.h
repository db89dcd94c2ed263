// Rewrites of a region that only a GPU's many threads repay.

#ifndef ACCEL_MAPPER_SCHEDULE_WIDEN_H
#define ACCEL_MAPPER_SCHEDULE_WIDEN_H

#include "ir/Nest.h"

namespace accel {

struct ScheduledRegion {
  Region Model;
  Nest Tree;
};

/// Each of these rewrites \p Given, whose schedule is for a GPU, around the
/// statements with few parallel loops, if that gives them more.
ScheduledRegion widenBySumsInPlace(ScheduledRegion Given);
ScheduledRegion widenByCopies(ScheduledRegion Given);

} // namespace accel

#endif
