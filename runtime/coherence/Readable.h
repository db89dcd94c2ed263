// Finds out which host memory can be read, without faulting.

#ifndef ACCEL_RUNTIME_COHERENCE_READABLE_H
#define ACCEL_RUNTIME_COHERENCE_READABLE_H

#include "cpu/Packing.h"
#include "support/Box.h"

#include <vector>

namespace accel::runtime {

bool isReadable(const Box &Shape);

/// The box without the pages that cannot be read. None of a box that wraps.
std::vector<Box> readableParts(const Box &Shape);
bool hasReadableParts(const Box &Shape);

/// Whether the program has AddressSanitizer, which takes a readable byte that
/// belongs to no object for an error, even in this library's calls of memcpy.
bool hasAddressSanitizer();
/// The same as gather, for a readable box that may hold such bytes.
Packed peek(const Box &From);

} // namespace accel::runtime

#endif
