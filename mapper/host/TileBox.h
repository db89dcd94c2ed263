// The boxes of tiles that a permutable band runs by diagonals.

#ifndef ACCEL_MAPPER_HOST_TILEBOX_H
#define ACCEL_MAPPER_HOST_TILEBOX_H

#include "analysis/Scope.h"

namespace accel {

/// A dimension that is cut at the multiples of Size, and the numbers of some of
/// the tiles that this gives.
struct TiledDimension {
  const Dimension *Dim;
  Expr Size;
  Range Tiles;
};

/// A box of tiles, in the order of the band.
using TileBox = std::vector<TiledDimension>;

/// The numbers of the tiles of \p Size that hold \p Values.
Range tilesOver(const Range &Values, const Expr &Size);

/// Host code that runs \p Body for boxes that hold all instances in \p Whole,
/// in an order that is legal for a permutable band.
///
/// A thin, slanted domain, such as many time steps of a short row, fills almost
/// none of its own box, and visiting that would take quadratic time. So a long
/// dimension that the later ones follow is run in strips, each with its own
/// box.
plan::Block forEachBox(const Scope &Here, const TileBox &Whole,
                       const std::function<plan::Block(const TileBox &)> &Body);

} // namespace accel

#endif
