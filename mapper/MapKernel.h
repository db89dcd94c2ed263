// Each target's way from a part of the schedule to kernels.

#ifndef ACCEL_MAPPER_MAPKERNEL_H
#define ACCEL_MAPPER_MAPKERNEL_H

#include "host/Kernels.h"

namespace accel {

extern const TargetMapper CpuMapper, GpuMapper;

} // namespace accel

#endif
