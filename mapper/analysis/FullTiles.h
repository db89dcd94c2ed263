// Full/partial tile separation: finds the tiles whose code needs no guards.
//
//   for (i = 0; i < n; i++) b[i] = a[max(i - 1, 0)];
//
// In a tile of 4 from t, with 1 <= t <= n - 4, every iteration runs and no
// subscript is clamped. The code for such a full tile is `b[i] = a[i - 1]` four
// times, which can be vectorized. The other tiles keep their guards, so the
// separation is legal whenever its test implies that a tile is full.

#ifndef ACCEL_MAPPER_ANALYSIS_FULLTILES_H
#define ACCEL_MAPPER_ANALYSIS_FULLTILES_H

#include "analysis/Strides.h"
#include "analysis/TripCounts.h"

#include <span>

namespace accel {

/// One side of a tile: Dim takes Size values from Origin, a function of the
/// parameters.
struct TileSide {
  const Dimension *Dim;
  isl::aff Origin;
  int64_t Size;
};
using TileSides = std::vector<TileSide>;

/// Narrows \p Tile to one iteration, which is known to lie within \p Sides.
Scope atIteration(Scope Tile, const TileSides &Sides);

/// Exactly the parameters for which \p Tile is partial: some iteration lacks an
/// instance that another has, or has one whose subscripts are clamped. The
/// loops of \p Tree then have the same bounds in all iterations of a full tile,
/// as SIMD lanes need.
isl::set wherePartial(const Accesses &Uses, const Scope &Tile,
                      const TileSides &Sides, const Nest &Tree);

/// One convex kind of full tile.
struct FullTile {
  /// What holds of the variables of each of its iterations.
  isl::set Holds;
  /// Whether the current tile is one.
  Expr Test;
};

/// Finds the tiles in which each iteration runs all statements of \p Tree, and
/// all steps of their short loops, without clamps, and meets \p Needs. Long
/// loops may differ between iterations, as they can between GPU threads. With
/// \p Existing, the test ignores the iterations outside that set.
std::optional<FullTile>
findFullTile(const Accesses &Uses, const TripCounts &Loops,
             const Scope &Iteration, const TileSides &Sides, const Nest &Tree,
             std::span<const isl::set> Needs = {},
             const std::optional<isl::set> &Existing = {});

} // namespace accel

#endif
