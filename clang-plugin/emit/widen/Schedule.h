// The order in which a group of lanes visits the blocks of a function.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_WIDEN_SCHEDULE_H
#define ACCEL_CLANG_PLUGIN_EMIT_WIDEN_SCHEDULE_H

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

#include <vector>

namespace accel::widen {

/// The blocks are put in one order, and the group always runs the first block
/// at which any lane is waiting. This class works out where lanes may be
/// waiting, and so which block follows each. A uniform branch stays a branch.
/// The scheme is Moll and Hack's partial linearization, extended to back edges
/// by a fixed point.
///
/// The function must be in the form that `prepareControlFlow` gives it.
class Schedule {
public:
  using Block = llvm::BasicBlock;

  explicit Schedule(llvm::Function &F);

  /// Recomputes everything, given the blocks whose branches are divergent.
  void update(llvm::function_ref<bool(Block *)> Diverges);

  /// A topological order in which each loop, and each block with those that it
  /// dominates, is contiguous.
  llvm::ArrayRef<Block *> order() const { return Order; }

  /// The block to run after From has sent lanes to Targets, which may be none.
  Block *next(Block *From, llvm::ArrayRef<Block *> Targets) const;

  /// Whether all lanes are active whenever B runs.
  bool isFull(Block *B) const { return Waiting[index(B)].none(); }
  /// Whether lanes may have to wait at B.
  bool isDeferred(Block *B) const { return Deferred[index(B)]; }
  /// Whether B's lanes may have come by different edges, or at different times.
  bool isJoin(Block *B) const { return Joins[index(B)]; }
  bool isHeader(Block *B) const { return Loops.isLoopHeader(B); }

  /// The dominator whose lanes all reconverge at B, or null.
  Block *reconverges(Block *B) const;

private:
  unsigned index(Block *B) const { return Index.lookup(B); }
  llvm::BitVector standing(Block *From, llvm::ArrayRef<Block *> Targets) const;
  bool advance(Block *From, llvm::ArrayRef<Block *> Targets);

  llvm::DominatorTree Dominators;
  llvm::LoopInfo Loops;
  std::vector<Block *> Order;
  llvm::DenseMap<Block *, unsigned> Index;
  /// For each block, those at which other lanes may wait while it runs.
  std::vector<llvm::BitVector> Waiting;
  llvm::BitVector Deferred;
  llvm::BitVector Joins;
};

} // namespace accel::widen

#endif
