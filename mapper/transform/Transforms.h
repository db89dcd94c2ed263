// The passes that rewrite a region, in the order in which they run.

#ifndef ACCEL_MAPPER_TRANSFORM_TRANSFORMS_H
#define ACCEL_MAPPER_TRANSFORM_TRANSFORMS_H

#include "ir/Nest.h"

namespace accel {

/// Cuts a pivot's row and column out of the statements that both write them and
/// read them from everywhere, which leaves parallel pieces.
Region splitIndexSets(Region Model);

/// Moves each web of values that stays within an iteration to a local of its
/// own, with one copy for each iteration. The first FreshDepth subscripts of
/// every local are then loop counters.
Region expandScalars(Region Model);

/// Keeps the scalars of a factorisation in the elements that they end up in.
Region mapScalarsToArrays(Region Model);

/// Gives one copy to a large local of an outermost loop that is serial anyway.
Region contractArrays(Region Model);

/// Recomputes a cheap scalar inside the inner loops that use it, so that its
/// definition does not pin those loops below the outer ones.
Region rematerializeScalars(Region Model);

// The rest are used only where they give a GPU more parallel loops.

/// Whether \p Read sees only values from before the loop around it at \p Depth.
bool canCopyEarly(const Region &Model, ReferenceId Read, unsigned Depth);
/// Points each of \p Reads at a local copy that is made before that loop.
Region copyEarly(Region Model, const std::vector<ReferenceId> &Reads,
                 unsigned Depth);

} // namespace accel

#endif
