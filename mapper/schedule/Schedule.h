// The order in which a region's instances run.

#ifndef ACCEL_MAPPER_SCHEDULE_SCHEDULE_H
#define ACCEL_MAPPER_SCHEDULE_SCHEDULE_H

#include "accel/mapper/Plan.h"
#include "schedule/Skew.h"

namespace accel {

enum class ScheduleStyle : uint8_t {
  /// Tiles sequential loops wherever it can, for the caches.
  Cpu,
  /// Tiles them only where nothing else gives parallelism.
  Gpu,
};

/// Without \p Skewed, only distributes and permutes the source's loops.
Nest schedule(const Region &Model, const Dependences &All, ScheduleStyle Style,
              BandFinder *Skewed);

/// Says why loops of the source are not parallel.
std::vector<plan::Remark> explainSerialLoops(const Region &Model,
                                             const Dependences &All);

} // namespace accel

#endif
