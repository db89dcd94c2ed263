// Which reference groups can stay in registers throughout inner loops.

#include "analysis/RegisterPromotion.h"

namespace accel {

std::optional<ReferenceGroup> invariantGroup(const Scope &Iteration,
                                             const Access &Write,
                                             const AccessList &Others) {
  const isl::set Element = Iteration.footprint({Write.Id});
  if (!Element.is_singleton())
    return std::nullopt;
  ReferenceGroup Group{Others};
  std::erase_if(Group.Members, [&](const Access *Use) {
    return Use != &Write && !mayOverlap(Iteration, *Use, Write);
  });
  // If the others touch only what Write does, no further reference can overlap
  // them without overlapping Write, so the group is complete.
  if (Group.whyNotCopyable(Iteration.region()) ||
      (Group.Members.size() > 1 &&
       !Group.touched(Iteration).is_subset(Element)))
    return std::nullopt;
  return Group;
}

std::optional<Footprint> unrolledFootprint(const ReferenceGroup &Group,
                                           const TripCounts &Loops,
                                           const Nest &Tree,
                                           int64_t MaxCopies) {
  if (Group.front().Interior)
    return std::nullopt;
  for (const Access *Use : Group.Members) {
    const unsigned S = Use->Id.Statement;
    for (const Dimension *Dim : dimensionsOf(Tree, S))
      if (Use->variesWith(*Dim) &&
          (!Loops.isUnrollable(S, *Dim) ||
           Loops.trips(Tree, S) > static_cast<double>(MaxCopies)))
        return std::nullopt;
  }
  return footprintOf(Group, Loops, Tree);
}

} // namespace accel
