// Finds out whether iterations meet through addresses that data chooses.

#ifndef ACCEL_RUNTIME_INSPECTION_TRACE_H
#define ACCEL_RUNTIME_INSPECTION_TRACE_H

#include "inspection/LinearFacts.h"

#include <optional>
#include <span>

namespace accel::runtime {

/// The bytes that a scanned access touches, if its value is within these
/// bounds. Origin holds those that it would touch for the value 0.
inline Range scaled(Range Origin, int64_t Scale, int64_t Least,
                    int64_t Greatest) {
  if (Least > Greatest || Origin.Begin == Origin.End)
    return {};
  return {Origin.Begin + Address(Least) * Scale,
          Origin.End + Address(Greatest) * Scale};
}

struct Collision {
  const accel_access *Writer;
  const accel_access *Other;
};

/// Looks at each pair of accesses of which at least one is scanned, given the
/// hulls of all. Only if some hulls meet does it follow the loop iteration by
/// iteration.
std::optional<Collision> findCollision(const accel_inspection &Run,
                                       const LinearFacts &Facts,
                                       std::span<const Range> Hulls);

} // namespace accel::runtime

#endif
