// The inner loops whose iterations kernels also run in any order, so that
// neighbouring threads and lanes touch neighbouring elements.

#ifndef ACCEL_CLANG_PLUGIN_READER_BAND_H
#define ACCEL_CLANG_PLUGIN_READER_BAND_H

#include "reader/Forms.h"

namespace accel::reader {

/// An access to shared memory, at the sum of a form and of the rest.
struct Touch {
  llvm::Instruction *By;
  bool Writes;
  int64_t Array;
  Form Regular;
  /// Null if there is none.
  const llvm::SCEV *Rest;
  const llvm::SCEV *Bytes;

  /// Whether the iterations of \p L take one element each, in order, or all the
  /// same. Null stands for the outermost loop.
  bool isConsecutiveIn(const llvm::Loop *L) const;
  bool isUniformIn(const llvm::Loop *L) const;
};

/// One loop, as its kernel needs it.
struct BandLoop {
  llvm::BasicBlock *Header, *Latch, *Inside, *After;
  /// These are the entry function's: its length, and each phi's step.
  llvm::Value *Count;
  llvm::SmallVector<llvm::Value *, 2> Steps;
};

/// Finds, outermost first, the loops of invariant length that hold all stores,
/// and each of whose iterations seems to write elements of its own. The runtime
/// tests that they do.
llvm::SmallVector<BandLoop, 2> findBand(Iteration &Loop,
                                        FunctionAnalyses &Known, Forms &Linear,
                                        llvm::ArrayRef<Touch> Touches);

/// Has the loop make only its iteration \p Number. \p Steps are its own, as the
/// function sees them.
void collapse(const BandLoop &Which, llvm::Value *Number,
              llvm::ArrayRef<llvm::Value *> Steps);

} // namespace accel::reader

#endif
