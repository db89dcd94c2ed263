// What both mappers read off a reference that is an update.

#ifndef ACCEL_MAPPER_UPDATES_H
#define ACCEL_MAPPER_UPDATES_H

#include "Nest.h"
#include "accel/mapper/Plan.h"

namespace accel {

/// The reference to the position that goes with \p Id, if it has one.
std::optional<ReferenceId> positionOf(const Region &Model, ReferenceId Id);

/// How the partial results of \p Id merge.
plan::Reducer reducerOf(const Region &Model, ReferenceId Id);

} // namespace accel

#endif
