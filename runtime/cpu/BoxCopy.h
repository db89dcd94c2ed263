// Copies a box of host memory to and from a contiguous buffer.

#ifndef ACCEL_RUNTIME_CPU_BOXCOPY_H
#define ACCEL_RUNTIME_CPU_BOXCOPY_H

#include "support/Box.h"

#include <memory>

namespace accel::runtime {

/// A box's bytes with the gaps left out, in the order of forEachRun.
using Packed = std::unique_ptr<std::byte[]>;

inline Packed roomFor(const Box &Shape) {
  return std::make_unique_for_overwrite<std::byte[]>(Shape.size());
}

Packed gather(const Box &From);
void scatter(const Box &To, const std::byte *From);
/// Stores only those bytes of After that differ from Before.
void scatterChanges(const Box &To, const std::byte *Before,
                    const std::byte *After);

} // namespace accel::runtime

#endif
