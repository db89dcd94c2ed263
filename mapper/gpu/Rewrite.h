// Substituting into and unrolling the code of a kernel.

#ifndef ACCEL_MAPPER_GPU_REWRITE_H
#define ACCEL_MAPPER_GPU_REWRITE_H

#include "accel/mapper/PlanVisitor.h"
#include "support/Polynomial.h"

#include "ir/Builder.h"
#include <functional>
#include <map>

namespace accel::gpu {

/// The instructions, in the unit of Statement::Cost, that unrolling may add to
/// a kernel. LLVM's time grows faster than the code, and a product's largest
/// register tile needs half of this.
inline constexpr int64_t MostUnrollGrowth = 12'000;

struct UnrollLimits {
  int64_t NodesPerLoop = 0;
  int64_t Growth = MostUnrollGrowth;
};

/// Writes out the loops of constant length that \p Wanted accepts. If all would
/// be too much code, it leaves the larger ones.
plan::Block unroll(plan::Block Code, const Region &Model, UnrollLimits Most,
                   const std::function<bool(plan::For &)> &Wanted);

} // namespace accel::gpu

#endif
