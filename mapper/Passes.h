// The mapper's passes, in the order in which they run.

#ifndef ACCEL_MAPPER_PASSES_H
#define ACCEL_MAPPER_PASSES_H

#include "Dependences.h"
#include "accel/mapper/Plan.h"

namespace accel {

class BandFinder;

/// Cuts a pivot's row and column out of the statements that both write them and
/// read them from everywhere, which leaves parallel pieces.
Region splitPivots(Region Model);

/// Moves each web of values that stays within an iteration to a local of its
/// own, with one copy for each iteration. The first FreshDepth subscripts of
/// every local are then loop counters.
Region expandScratch(Region Model);

/// Recomputes a cheap scalar inside the inner loops that use it, so that its
/// definition does not pin those loops below the outer ones.
Region sinkDefinitions(Region Model);

enum class ScheduleStyle : uint8_t {
  /// Tiles sequential loops wherever it can, for the caches.
  Cpu,
  /// Tiles them only where nothing else gives parallelism.
  Gpu,
};

/// Without \p Skewed, only distributes and permutes the source's loops.
Nest schedule(const Region &Model, const Dependences &All, ScheduleStyle Style,
              BandFinder *Skewed);

/// Says why loops of the source are not parallel.
std::vector<plan::Remark> explainSerialLoops(const Region &Model,
                                             const Dependences &All);

/// The arrays' boxes. Without \p Exact, nothing is known to be dead or dense.
std::vector<plan::Transfer> planTransfers(const Region &Model, bool Exact);

/// Whether the parameters are small enough for the arithmetic of the kernels.
Expr areModest(const Region &Model);

/// The tests, final values and estimates.
plan::Entry planEntry(const Region &Model, const Nest &Schedule);

} // namespace accel

#endif
