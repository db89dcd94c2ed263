// How many iterations a loop makes, and the variables that step along.

#ifndef ACCEL_CLANG_PLUGIN_READER_COUNT_H
#define ACCEL_CLANG_PLUGIN_READER_COUNT_H

#include "reader/Cells.h"
#include "reader/Forms.h"

namespace accel::reader {

/// `Start + Step * Times`. \p NeverWraps is about signed numbers.
llvm::Value *advance(llvm::IRBuilderBase &B, llvm::Value *Start,
                     llvm::Value *Step, llvm::Value *Times, bool NeverWraps);
/// Whether that holds of a counter whose next value is \p Next.
bool neverWraps(const llvm::Value *Counter, const llvm::Value *Next);

/// Computes in 64 bits the subscripts that come from such counters, so that
/// lanes see their steps.
void widenSubscripts(llvm::Function &Body);

/// A cell to which each iteration adds the same amount.
struct Induction {
  Cell Of;
  /// In the entry function, of 64 bits.
  llvm::Value *Step;

  /// Its value after \p Done iterations, in the entry function.
  llvm::Value *after(llvm::IRBuilderBase &B, llvm::Value *Done) const;
};

/// Has each such cell computed from the iteration's number.
std::vector<Induction> replaceInductions(Iteration &Loop, Cells &Memory);

/// All values are the entry function's.
struct Count {
  /// Of the iterations that pass every test of their number.
  llvm::Value *Iterations;
  /// Whether the loop's condition then fails, having touched no memory.
  llvm::Value *IsWhole;
  /// These hold only while `Start + Step * number` stays within bounds.
  struct Proviso {
    llvm::Value *Start, *Step;
    int64_t Least, Greatest;
  };
  std::vector<Proviso> Provisos;

  /// Has the original code make the last iteration.
  void leaveLast(llvm::IRBuilderBase &B) {
    Iterations = B.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, Iterations,
                                         B.getInt64(1));
    IsWhole = B.getFalse();
  }
};

/// Removes those tests. Throws Sequential if there are none.
Count countIterations(Iteration &Loop);

} // namespace accel::reader

#endif
