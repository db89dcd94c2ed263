// What both mappers read off a reference that is an update.

#ifndef ACCEL_MAPPER_ANALYSIS_REDUCTIONS_H
#define ACCEL_MAPPER_ANALYSIS_REDUCTIONS_H

#include "accel/mapper/Plan.h"
#include "ir/Nest.h"

namespace accel {

/// The reference to the position that goes with \p Id, if it has one.
std::optional<ReferenceId> positionOf(const Region &Model, ReferenceId Id);

/// How the partial results of \p Id merge.
plan::Reducer reducerOf(const Region &Model, ReferenceId Id);

} // namespace accel

#endif
