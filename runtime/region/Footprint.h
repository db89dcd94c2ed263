// The footprint of one run of a region: for each array, boxes around the bytes
// that it touches, reads before writing, and writes. Also the test for overlap
// between arrays.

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

/// Two addresses at which to ask whose memory an array is in. The ends of its
/// hull would not do: with `if (i > 0) p[i - 1]`, or with a stride, they may
/// lie outside the allocation.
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
  /// Whether the run certainly overwrites all of Written. A box with too many
  /// runs for a RangeSet does not count, since it is tracked by its hull.
  bool replacesWritten() const {
    return WritesAll && RangeSet::canList(Written);
  }

  /// Whether repeating the run would need what Written held before it.
  bool needsOldValues() const {
    return !Written.empty() &&
           (!replacesWritten() || LiveIn.mayOverlap(Written));
  }
};

inline bool speculates(const accel_request &Request) {
  return Request.region->flags & ACCEL_REGION_SPECULATES;
}

/// Whether the request has valid boxes. If not, only its arrays' bases are
/// valid.
inline bool knowsBoxes(const accel_request &Request) {
  return !Request.region->refusal && !Request.failed_test &&
         (!Request.inspection || Request.inspection->owners);
}

/// The request must have passed its tests.
std::vector<Footprint> footprintsOf(const accel_request &Request);

/// A quick test that allocates nothing. If it is false, findOverlap finds
/// nothing.
bool doHullsOverlap(const accel_request &Request);

/// Describes an array that may be written where another is touched, if there is
/// one. The other array must have all of Flags.
std::optional<std::string> findOverlap(const accel_request &Request,
                                       int64_t Flags = 0);

} // namespace accel::runtime

#endif
