// Interleaved access groups: loads or stores of neighbouring fields, where the
// lanes' records are not neighbours or have several fields.
//
//   x = p[i].x; y = p[i].y;   =>   one load of {x, y} for each lane, and
//   shuffles
//
// The loads of a group are made where its first is, and the stores where its
// last is. That is legal if nothing in between may leave the block, or conflict
// with an access that moves. The lanes are independent of each other.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_WIDEN_INTERLEAVING_H
#define ACCEL_CLANG_PLUGIN_EMIT_WIDEN_INTERLEAVING_H

#include "emit/widen/LaneBuilder.h"

#include "llvm/IR/PassManager.h"

namespace accel::widen {

/// The most bytes that one lane accesses at once: what every SIMD unit can load
/// into a part of a register, and shuffle within it.
inline constexpr unsigned GroupBytes = 16;

struct AccessGroup {
  /// Of one size, by ascending address and with no gap.
  llvm::SmallVector<llvm::Instruction *, 4> Members;
  /// The member in whose place all are made.
  llvm::Instruction *Leader = nullptr;
  /// Whether the groups of all lanes together are one run of memory.
  bool IsDense = false;
};

/// The groups in \p Block, which runs with all lanes active if \p IsFull.
llvm::SmallVector<AccessGroup, 0>
findAccessGroups(llvm::BasicBlock &Block, bool IsFull, const LaneBuilder &B,
                 llvm::FunctionAnalysisManager &Analyses);

/// Emits all of \p Group, and defines the values that it loads.
void widenGroup(LaneBuilder &B, const AccessGroup &Group);

} // namespace accel::widen

#endif
