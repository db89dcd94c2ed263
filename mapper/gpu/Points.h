// The code of a thread's points, with full tiles apart from partial ones.

#ifndef ACCEL_MAPPER_GPU_POINTS_H
#define ACCEL_MAPPER_GPU_POINTS_H

#include "gpu/Grid.h"
#include "gpu/Private.h"
#include "gpu/Rewrite.h"

#include <span>

namespace accel::gpu {

/// Points at which the code needs no tests.
struct RegularCase {
  /// A convex condition on a point's variables.
  isl::set Holds;
  /// Whether it holds throughout the current tile.
  Expr Test;
};

/// Finds the points at which the statements of \p Tree all run, with all the
/// iterations of their short loops, away from borders, and meet \p Needs. With
/// \p Existing, the test ignores the points outside that set.
std::optional<RegularCase>
findRegularCase(const Draft &Kernel, const Scope &AtPoint, const Axes &Tile,
                const Nest &Tree, const std::vector<isl::set> &Needs = {},
                const std::optional<isl::set> &Existing = {});

/// The variables of the thread's \p Point-th point.
Bindings bindPoint(const Axes &Tile, int64_t Point);

/// Turns the code of one point into that of all the thread's points, inside
/// any loops and branches that they have in common.
plan::Block jam(plan::Block Code, const Axes &Tile);

/// Writes out the loops of one point's code that are short enough.
plan::Block unrollShortLoops(plan::Block Code, const Region &Model,
                             const Axes &Tile);

struct Sweep {
  const Scope &AtPoint;
  const Axes &Tile;
  const Nest &Tree;
  /// The private tiles that are loaded before the tree, and stored after it.
  std::span<const PrivateTile> Loaded;
  std::span<const PrivateTile> Stored;
  /// Whether no private value outlives the code, so that the points of a
  /// partial tile may run one after another.
  bool SelfContained = true;
};

/// Runs the thread's points of the current tile.
plan::Block sweep(Draft &Kernel, const Sweep &What);

} // namespace accel::gpu

#endif
