// Tiles in shared memory: which are worth it, and how they are laid out.

#ifndef ACCEL_MAPPER_GPU_SHARED_H
#define ACCEL_MAPPER_GPU_SHARED_H

#include "gpu/Grid.h"
#include "gpu/Groups.h"

namespace accel::gpu {

struct SharedTile : Group {
  Footprint Elements;
  Storage Copy;
  /// The elements that one aligned copy moves.
  int64_t Width = 1;
  /// How many threads read each element.
  double Readers = 1;
  /// Whether adjacent threads would otherwise touch distant elements.
  bool Uncoalesced = false;

  int64_t bytes() const { return *Copy.Buffer.Bytes.constant(); }
};

/// What a block runs between one copy-in and the next.
struct Stage {
  const Axes &Tile;
  /// A strip of a loop around Tree, which every thread runs whole; or null.
  const Axis *Strip = nullptr;
  const Nest &Tree;
  /// Whether matrix instructions will read the tiles.
  bool ForMma = false;
};

/// The groups that gain by a tile for \p What, best first. They are not placed
/// yet, and may not all fit.
std::vector<SharedTile> chooseSharedTiles(Draft &Kernel, const Stage &What);

/// Declares those of \p Tiles that fit, drops the others, and redirects their
/// references. With \p Half, each has two halves, of which that one is in use.
void placeSharedTiles(Draft &Kernel, std::vector<SharedTile> &Tiles,
                      const std::optional<Expr> &Half = {});

} // namespace accel::gpu

#endif
