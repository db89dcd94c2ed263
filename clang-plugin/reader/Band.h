// Finds the inner loops that are parallel too, so that neighbouring threads and
// lanes touch neighbouring elements:
//
//   for (i) for (j < m) row[i][j] = ...;   =>   one instance for each (i, j)
//
// Such a loop has an invariant trip count, holds all the stores, and carries no
// value. That its iterations write distinct elements is tested at run time.

#ifndef ACCEL_CLANG_PLUGIN_READER_BAND_H
#define ACCEL_CLANG_PLUGIN_READER_BAND_H

#include "reader/Forms.h"

namespace accel::reader {

/// An access to shared memory, at the address Regular + Rest.
struct Touch {
  llvm::Instruction *By;
  bool Writes;
  int64_t Array;
  Form Regular;
  /// The part that is not linear, or null.
  const llvm::SCEV *Rest;
  const llvm::SCEV *Bytes;

  /// Whether the iterations of \p L access consecutive elements, or all the
  /// same one. A null \p L stands for the loop being read.
  bool isConsecutiveIn(const llvm::Loop *L) const;
  bool isUniformIn(const llvm::Loop *L) const;
};

/// One inner parallel loop.
struct BandLoop {
  llvm::BasicBlock *Header, *Latch, *Inside, *After;
  /// Its trip count and each phi's step, as values of the entry function.
  llvm::Value *Count;
  llvm::SmallVector<llvm::Value *, 2> Steps;
};

/// Finds, outermost first, the loops with an invariant trip count that hold all
/// stores, and whose iterations seem to write distinct elements.
llvm::SmallVector<BandLoop, 2> findBand(Iteration &Loop,
                                        FunctionAnalyses &Known, Forms &Linear,
                                        llvm::ArrayRef<Touch> Touches);

/// Replaces the loop with its iteration \p Number. \p Steps are the steps of
/// its phis, as values of the loop's own function.
void collapse(const BandLoop &Which, llvm::Value *Number,
              llvm::ArrayRef<llvm::Value *> Steps);

} // namespace accel::reader

#endif
