// What is true of a site whatever its configuration. Choice, placement and
// lowering all read it, and none changes it.

#ifndef ACCEL_MAPPER_CPU_FACTS_H
#define ACCEL_MAPPER_CPU_FACTS_H

#include "analysis/Reductions.h"
#include "analysis/ReferenceGroups.h"
#include "cpu/Tuning.h"
#include "host/Kernels.h"

namespace accel::cpu {

inline constexpr int64_t CacheLine = 64;
/// The neighbouring bytes that the emitter moves at once for each lane.
inline constexpr int64_t RunBytes = 16;
/// Unrolling a lane's loop further would save few shuffles, for much code.
inline constexpr int64_t MostSteps = 4;

/// One task's private copies of the arrays that the site's band reduces.
struct PartialResults {
  std::vector<Reduction> Reductions;
  /// By array. The buffers have no names yet.
  StorageMap Boxes;
  /// The bytes of all, with padding.
  Expr Bytes;
  /// Whether each is one small element, so that every lane can have its own.
  bool AreScalars = true;
};

/// The bytes from one task's copy of \p Box to the next one's.
Expr paddedBytes(const Storage &Box);

struct KernelFacts {
  /// The site's tree must outlive the facts.
  explicit KernelFacts(const KernelSite &Site);

  const Region &Model;
  const Target &Machine;
  const Tuning Tune;
  const Scope Here;
  const Nest &Tree;
  const StorageMap Global;
  const Accesses Uses;
  const TripCounts Loops;
  const PartialResults Partials;

  /// Whether \p Use may go to a copy in registers or, for Memory::Shared, in a
  /// worker's cache. That copy is filled early, so the access must be certain.
  bool mayCopy(const Access &Use, Memory Space) const;
  /// Whether the tasks of the site's band, a Reduction, can have Partials.
  bool canPrivatizeReduction() const;
};

} // namespace accel::cpu

#endif
