// Searching and rebuilding parts of the schedule.

#ifndef ACCEL_MAPPER_GPU_TREES_H
#define ACCEL_MAPPER_GPU_TREES_H

#include "ir/Nest.h"

#include <functional>

namespace accel::gpu {

/// Whether any thread may run any iteration of \p Tree's own band.
bool isSpread(const Nest &Tree);

using NodeTest = std::function<bool(const Nest &)>;

/// Whether a node from \p Tree down passes \p Test.
bool anyNode(const Nest &Tree, const NodeTest &Test);

/// The outermost node around \p Statement that passes \p Test, or null.
const Nest *findAround(const Nest &Tree, unsigned Statement,
                       const NodeTest &Test);

/// A sequence of \p Children.
Nest sequenceOf(std::vector<Nest> Children);

/// \p Tree as one thread runs it: each band has one dimension, and none tiles.
Nest asSingleLoops(const Nest &Tree);

} // namespace accel::gpu

#endif
