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
void gather(const Box &From, std::byte *To);
void scatter(const Box &To, const std::byte *From);
/// Stores only those bytes of After that differ from Before. If the box
/// holds numbers of \p Unit bytes, which nobody writes in part, each is stored
/// whole.
void scatterChanges(const Box &To, const std::byte *Before,
                    const std::byte *After, size_t Unit = 1);

} // namespace accel::runtime

#endif
