// The invariants of regions and plans. Each function throws an InternalError
// that names the first one that is broken.

#ifndef ACCEL_MAPPER_VERIFY_H
#define ACCEL_MAPPER_VERIFY_H

#include "accel/mapper/Plan.h"
#include "accel/mapper/Region.h"

namespace accel {

/// Checks what Region.h promises: names are distinct and declared, indices are
/// in range, and each isl object lives in the space that its owner implies.
void verify(const Region &Model);

/// Checks that every name is bound where it is used, that each node suits the
/// target and the side that it is on, and that no barrier is under a condition
/// on which the threads of a block could disagree.
void verify(const plan::Program &Program, const Region &Model);

/// Checks that the entry code uses only parameters.
void verify(const plan::Entry &OnEntry, const Region &Model);

} // namespace accel

#endif
