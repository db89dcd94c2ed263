// The last step of an inspection: tests whether iterations conflict through
// addresses that depend on data, as in `a[index[i]] = ...`.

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

/// Tests each pair of accesses of which at least one is scanned, given the
/// hulls of all. It traces the loop's iterations only if some of those hulls
/// overlap.
std::optional<Collision> findCollision(const accel_inspection &Run,
                                       const LinearFacts &Facts,
                                       std::span<const Range> Hulls);

} // namespace accel::runtime

#endif
