// What a kernel is passed.

#ifndef ACCEL_MAPPER_HOST_ARGUMENTS_H
#define ACCEL_MAPPER_HOST_ARGUMENTS_H

#include "accel/mapper/Plan.h"

namespace accel {

/// The variables and buffers that \p Built uses and does not define, and that
/// are not among \p Constants.
std::vector<plan::Argument>
chooseArguments(const Region &Model, const plan::Kernel &Built,
                const std::vector<plan::Buffer> &Constants);

} // namespace accel

#endif
