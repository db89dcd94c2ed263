// Finds out which host memory can be read, without faulting.

#ifndef ACCEL_RUNTIME_COHERENCE_READABLE_H
#define ACCEL_RUNTIME_COHERENCE_READABLE_H

#include "cpu/BoxCopy.h"
#include "support/Box.h"

#include <vector>

namespace accel::runtime {

bool isReadable(const Box &Shape);

/// The box without its unreadable pages. Empty if the box wraps around address
/// 0.
std::vector<Box> readableParts(const Box &Shape);
bool hasReadableParts(const Box &Shape);

/// Whether the program has AddressSanitizer. It reports a read of bytes that
/// belong to no object, even in this library's calls of memcpy.
bool hasAddressSanitizer();

/// Whether AddressSanitizer would complain of a read of these bytes.
bool isPoisoned(Range Bytes);
/// Like gather, but hidden from AddressSanitizer. The box must be readable.
Packed peek(const Box &From);

} // namespace accel::runtime

#endif
