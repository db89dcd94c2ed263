// What a survey's linear accesses show for one set of values, without reading
// any of the program's memory.

#ifndef ACCEL_RUNTIME_INSPECTION_LINEARFACTS_H
#define ACCEL_RUNTIME_INSPECTION_LINEARFACTS_H

#include "accel/inspection.h"
#include "support/Box.h"

#include <string>

namespace accel::runtime {

struct LinearFacts {
  explicit LinearFacts(const accel_inspection &Run);

  /// Whether they hold for Run too.
  bool describe(const accel_inspection &Run) const;

  struct Reach {
    /// Of a scanned access, as if its value were 0.
    Range Hull;
    /// Whether all of that is certainly touched.
    bool IsDense = false;
  };
  /// One for each access.
  std::vector<Reach> Reaches;

  /// One with no bytes whose limits do not hold, or null.
  const accel_access *Unmet = nullptr;
  /// If not, the hulls mean nothing.
  bool IsBounded = true;
  bool MayTakeRarePath = false;
  /// Two linear accesses that keep the iterations in order, or null. Of an
  /// independent loop, only those count of which one is exclusive.
  const accel_access *Writer = nullptr, *Other = nullptr;

private:
  int64_t Begin, End;
  std::vector<int64_t> Values;
};

} // namespace accel::runtime

#endif
