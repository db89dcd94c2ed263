// Recognizes scans: loops that carry nothing but integer running totals.
//
//   for (i) { start[i] = total; total += length[i]; }
//
// The updates are associative and their terms do not depend on any total. So a
// first pass that runs only the updates can find the totals at which any
// iteration starts, after which the iterations are independent.

#ifndef ACCEL_MAPPER_GPU_SCANS_H
#define ACCEL_MAPPER_GPU_SCANS_H

#include "gpu/Facts.h"

namespace accel::gpu {

struct Scan {
  struct Total {
    /// All references of the loop to it. They are to one field of one element.
    std::vector<ReferenceId> References;
    plan::Reducer How;
  };
  std::vector<Total> Totals;
  /// The updates, and the statements that compute their terms, in source order.
  /// Apart from the totals they write only locals, so they may run again.
  std::vector<unsigned> Slice;
  /// The host's test for whether the loop is long enough to gain.
  Expr Preferred;
};

/// The scan that \p Loop is, unless it is none or is always too short.
std::optional<Scan> findScan(const Tuning &Tune, const Scope &Outer,
                             const Nest &Loop);

} // namespace accel::gpu

#endif
