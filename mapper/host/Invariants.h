// Moves long expressions of the parameters from kernels to the host.

#ifndef ACCEL_MAPPER_HOST_INVARIANTS_H
#define ACCEL_MAPPER_HOST_INVARIANTS_H

#include "accel/mapper/Plan.h"
#include "accel/mapper/Region.h"

namespace accel {

plan::Program hoistInvariants(plan::Program Built, const Region &Model);

} // namespace accel

#endif
