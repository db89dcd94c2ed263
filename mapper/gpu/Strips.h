// A block's code for one tile, with long loops cut into strips for sharing.

#ifndef ACCEL_MAPPER_GPU_STRIPS_H
#define ACCEL_MAPPER_GPU_STRIPS_H

#include "gpu/Points.h"
#include "gpu/Shapes.h"

namespace accel::gpu {

/// The instances of a block's tile, and those of one of its points.
struct Scopes {
  Scope InTile;
  Scope AtPoint;
};

/// Runs \p Body for the current tile, between the loads and stores of
/// \p Privates. With \p Again, another tile may follow in the same block.
plan::Block runTile(Draft &Kernel, const Shape &Sizes, const Scopes &Here,
                    const Nest &Body, std::span<const PrivateTile> Privates,
                    bool Again);

} // namespace accel::gpu

#endif
