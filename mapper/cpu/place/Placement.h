// Which references of a micro-kernel go to a copy.
//
//   for (k) c[i][j] += a[i][k] * b[k][j];     // j in lanes, i jammed
//
// c is promoted to registers, b is packed and then loaded once for all rows.
// Full and partial boxes have different answers, so lowering asks for each.
// A copy that is only read is legal if nothing writes its source meanwhile; for
// a written one, see RegisterPromotion.h.

#ifndef ACCEL_MAPPER_CPU_PLACE_PLACEMENT_H
#define ACCEL_MAPPER_CPU_PLACE_PLACEMENT_H

#include "cpu/Config.h"
#include "cpu/Facts.h"

namespace accel::cpu {

/// Where each reference points.
struct AddressMap {
  StorageMap Arrays;
  /// The references that use a copy instead. One without strides is a single
  /// element. Each has the reference's field alone.
  std::map<ReferenceId, Storage> Copies;

  void redirect(const ReferenceGroup &Group, const plan::Address &Element) {
    for (const Access *Use : Group.Members)
      Copies[Use->Id] = {{Element.Buffer}, Element.Offset};
  }
};

/// The elements that \p Iteration writes again and again in \p Loop.
std::vector<ReferenceGroup> promotedGroups(const KernelFacts &Facts,
                                           const AddressMap &Addresses,
                                           const Scope &Iteration,
                                           const Nest &Loop);

/// The reads that the lanes would gather again in each step of \p Tree's band.
AccessList repeatedGathers(const KernelFacts &Facts,
                           const AddressMap &Addresses, const Scope &Iteration,
                           const Nest &Tree, const Dimension &Lane);

/// The vectors that all rows of a full box read in statement \p S. \p Column
/// fixes the lane but not the row.
AccessList rowInvariantReads(const KernelFacts &Facts,
                             const AddressMap &Addresses, const Scope &Column,
                             unsigned S, const MicroKernel &Micro);

/// The operands of a Packed micro-kernel that go to panels.
struct Packing {
  /// Those that the rows share, and those that the lanes share.
  std::vector<ReferenceGroup> ByLane, ByRow;
  /// The steps of the inner loop in one panel.
  int64_t Depth;
};
Packing choosePacking(const KernelFacts &Facts, const AddressMap &Addresses,
                      const Scope &Here, const Nest &Loop,
                      const MicroKernel &Micro);

} // namespace accel::cpu

#endif
