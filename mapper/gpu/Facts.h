// What is true of a site whatever its configuration. Choice, placement and
// lowering all read it, and none changes it.

#ifndef ACCEL_MAPPER_GPU_FACTS_H
#define ACCEL_MAPPER_GPU_FACTS_H

#include "analysis/ReferenceGroups.h"
#include "gpu/Tuning.h"
#include "host/Kernels.h"

namespace accel::gpu {

inline bool isInteger(ScalarType Type) {
  return Type >= ScalarType::I8 && Type <= ScalarType::U64;
}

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
  /// Of the references to arrays in Global.
  const ReferenceGroups Groups;
  /// Ends the names of the buffers that this site's host code owns.
  const std::string Suffix;
  /// What the earlier sites have left of constant memory.
  const int64_t ConstantBytes;

  bool isGlobal(unsigned Array) const { return Global.contains(Array); }
  /// Whether all blocks update \p Array, as a reduction across the grid.
  bool isReduced(unsigned Array) const;
  /// Whether the options and the `place` clause allow a copy in \p Space.
  bool mayPlace(unsigned Array, Memory Space) const;
  bool isRequested(unsigned Array, Memory Space) const {
    return Model.Arrays[Array].Requested == Space;
  }

  /// The references of \p Part that go to global memory.
  AccessList globalUses(const Nest &Part) const;
  /// Those of them whose arrays may be copied to \p Space.
  AccessList movableUses(const Nest &Part, Memory Space) const;
  /// Why no box of elements can stand in for \p Group, or null.
  const char *whyNotTiled(const ReferenceGroup &Group) const;
  /// Whether any thread of the kernel may write what \p Group touches.
  bool mayBeWritten(const ReferenceGroup &Group) const {
    return Groups.mayBeWritten(Group.front());
  }

  /// How much of the traffic of \p Part is contiguous along \p Dim.
  double contiguity(const Nest &Part, const Dimension &Dim) const;
  /// \p Band, with the dimension that coalesces best first, for adjacent
  /// threads, and the rest from the innermost out.
  Dimensions byContiguity(const Nest &Part, Dimensions Band) const;
  /// How many iterations of \p Dim one wide access by \p Among could serve.
  int64_t vectorWidth(const AccessList &Among, const Dimension &Dim) const;

  /// Whether a team would share out the iterations of \p Part's own band.
  bool isWorkShared(const Nest &Part) const;
  /// Whether that is so for any band from \p Part down.
  bool hasSharedWork(const Nest &Part) const;
  /// Whether the heaviest statement of \p Part is alone in a loop whose sum of
  /// products may be reordered and fused, and the target has an `mma` for it.
  bool suitsMma(const Nest &Part) const;
};

} // namespace accel::gpu

#endif
