// What one run of a region does to each of its arrays.

#ifndef ACCEL_RUNTIME_REGION_FOOTPRINT_H
#define ACCEL_RUNTIME_REGION_FOOTPRINT_H

#include "support/RangeSet.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

namespace accel::runtime {

class Device;

/// The addresses that tell in whose memory an array is. The ends of its hull do
/// not: with `if (i > 0) p[i - 1]` or a stride, they may lie outside it.
inline std::array<Address, 2> probesOf(Range Hull, Address Base) {
  if (Hull.empty())
    return {Base, Base};
  // A pointer is to an element or just past the last, unless it was rebased.
  auto Nearest = [&](Address To) {
    return std::clamp(To, Hull.Begin, Hull.End - 1);
  };
  bool IsRebased = Base < Hull.Begin || Base > Hull.End;
  return {Nearest(Base),
          Nearest(IsRebased ? Hull.Begin + Hull.size() / 2 : Base - 1)};
}

struct Footprint {
  const accel_array_info *Info;
  Address Base;
  Box Touched, LiveIn, Written;
  /// Whether all of Written is certainly written.
  bool WritesAll;
  bool Readable;

  bool is(accel_array_flags Flag) const { return Info->flags & Flag; }
  /// Whether the region was given a pointer into Owner's own memory.
  bool isIn(Device &Owner) const;
  /// Whether the old values of Written's bytes may be forgotten, as far as the
  /// writes go. A box too fine to list is kept track of by its hull.
  bool replacesWritten() const {
    return WritesAll && RangeSet::canList(Written);
  }

  /// Whether a second try would need what Written held before the first.
  bool needsOldValues() const {
    return !Written.empty() &&
           (!replacesWritten() || LiveIn.mayOverlap(Written));
  }
};

inline bool speculates(const accel_request &Request) {
  return Request.region->flags & ACCEL_REGION_SPECULATES;
}

/// If not, only the bases of its arrays are valid.
inline bool knowsBoxes(const accel_request &Request) {
  return !Request.region->refusal && !Request.failed_test &&
         (!Request.inspection || Request.inspection->owners);
}

/// The request must have passed its tests.
std::vector<Footprint> footprintsOf(const accel_request &Request);

/// If not, findOverlap finds nothing, and allocates nothing on the way.
bool doHullsOverlap(const accel_request &Request);

/// Names an array that is written where another is touched, if there may be
/// one. Only those that have all of Flags count as the other.
std::optional<std::string> findOverlap(const accel_request &Request,
                                       int64_t Flags = 0);

} // namespace accel::runtime

#endif
