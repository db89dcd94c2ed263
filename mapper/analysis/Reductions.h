// The reductions that a band carries, and how their partial results merge.
//
//   for (i) { s += x[i]; if (x[i] < m) { m = x[i]; at = i; } }
//
// has two: a sum into s, and a minimum into m whose position is at. Both
// targets privatize them: each thread updates copies that start from the
// identity, and the copies are combined into the original. The scheduler makes
// a Reduction band only where that is legal; see Nest::Kind.

#ifndef ACCEL_MAPPER_ANALYSIS_REDUCTIONS_H
#define ACCEL_MAPPER_ANALYSIS_REDUCTIONS_H

#include "accel/mapper/Plan.h"
#include "ir/Nest.h"

namespace accel {

struct Reduction {
  unsigned Array = 0;
  /// All references of the band to Array. Each is an update.
  std::vector<ReferenceId> Updates;
  /// For an extremum that records where it was found.
  std::optional<ReferenceId> Position;
  plan::Reducer How;
};

/// The reductions into Tree.Reduced. An array of positions has none of its own.
std::vector<Reduction> reductionsOf(const Region &Model, const Nest &Tree);

} // namespace accel

#endif
