// Register promotion: which reference groups can stay in registers while one
// iteration of the parallel loops runs its inner loops.
//
//   for (k) c[i][j] += a[i][k] * b[k][j];
//     =>  r = c[i][j]; for (k) r += a[i][k] * b[k][j]; c[i][j] = r;
//
// It is legal for a whole group, since nothing outside the group reaches those
// elements meanwhile: no other reference of the iteration overlaps a written
// one, and other iterations are independent. Registers cannot be indexed, so
// every subscript of the copy must end as a constant.

#ifndef ACCEL_MAPPER_ANALYSIS_REGISTERPROMOTION_H
#define ACCEL_MAPPER_ANALYSIS_REGISTERPROMOTION_H

#include "analysis/ReferenceGroups.h"

namespace accel {

/// The group of \p Write among \p Others, if all of it is one element that does
/// not change from \p Iteration on. That needs no unrolling.
std::optional<ReferenceGroup> invariantGroup(const Scope &Iteration,
                                             const Access &Write,
                                             const AccessList &Others);

/// The box that \p Group touches in \p Tree, if unrolling the loops that it
/// varies with, to at most \p MaxCopies of a statement, indexes it by
/// constants.
std::optional<Footprint> unrolledFootprint(const ReferenceGroup &Group,
                                           const TripCounts &Loops,
                                           const Nest &Tree, int64_t MaxCopies);

/// A group, and one iteration's copy of it.
struct RegisterTile : ReferenceGroup {
  RegisterTile(const ReferenceGroup &Group, const Footprint &Elements,
               const Scope &Iteration)
      : ReferenceGroup(Group), Copy(layOut(Group, Elements, Memory::Private)),
        Loaded(needed(Iteration)), Stored(changed(Iteration)) {}

  Storage Copy;
  std::optional<isl::set> Loaded, Stored;
};

} // namespace accel

#endif
