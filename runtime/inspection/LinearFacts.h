// The part of an inspection that reads none of the program's memory: the bounds
// of a survey's linear accesses and the dependences between them, for one run's
// values.

#ifndef ACCEL_RUNTIME_INSPECTION_LINEARFACTS_H
#define ACCEL_RUNTIME_INSPECTION_LINEARFACTS_H

#include "accel/inspection.h"
#include "support/Box.h"

#include <string>

namespace accel::runtime {

struct LinearFacts {
  explicit LinearFacts(const accel_inspection &Run);

  /// Whether Run has the same values, so that these facts hold for it too.
  bool describe(const accel_inspection &Run) const;

  struct Reach {
    /// For a scanned access, the hull that it would have if its scanned value
    /// were 0.
    Range Hull;
    /// Whether all of that is certainly touched.
    bool IsDense = false;
  };
  /// One for each access.
  std::vector<Reach> Reaches;

  /// A pseudo-access, of no bytes, whose limits are violated; or null.
  const accel_access *Unmet = nullptr;
  /// Whether no subscript can wrap around. If false, the hulls are meaningless.
  bool IsBounded = true;
  bool MayTakeRarePath = false;
  /// Two linear accesses with a dependence, or null. In an `independent` loop a
  /// pair counts only if one of them is ACCEL_ACCESS_EXCLUSIVE.
  const accel_access *Writer = nullptr, *Other = nullptr;

private:
  int64_t Begin, End;
  std::vector<int64_t> Values;
};

} // namespace accel::runtime

#endif
