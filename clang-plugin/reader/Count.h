// Finds a loop's induction variables and its trip count.
//
//   for (p = a; p != e; p++)   =>   p = a + k, for k < count(a, e)
//
// Each induction variable becomes a function of the iteration's number k, so
// that iterations no longer depend on each other through it. The count is
// computed on entry, and stops before a counter would wrap.

#ifndef ACCEL_CLANG_PLUGIN_READER_COUNT_H
#define ACCEL_CLANG_PLUGIN_READER_COUNT_H

#include "reader/Cells.h"
#include "reader/Forms.h"

namespace accel::reader {

/// Emits `Start + Step * Times`. \p NeverWraps means no signed wrap.
llvm::Value *advance(llvm::IRBuilderBase &B, llvm::Value *Start,
                     llvm::Value *Step, llvm::Value *Times, bool NeverWraps);
/// Whether the step from \p Counter to \p Next has no signed wrap.
bool neverWraps(const llvm::Value *Counter, const llvm::Value *Next);

/// Widens to 64 bits the subscripts that come from such counters, so that SIMD
/// code sees their strides.
void widenSubscripts(llvm::Function &Body);

/// A cell to which each iteration adds the same amount.
struct Induction {
  Cell Of;
  /// In the entry function, of 64 bits.
  llvm::Value *Step;

  /// Its value after \p Done iterations, in the entry function.
  llvm::Value *after(llvm::IRBuilderBase &B, llvm::Value *Done) const;
};

/// Rewrites each induction variable in terms of the iteration's number.
std::vector<Induction> replaceInductions(Iteration &Loop, Cells &Memory);

/// The trip count. All values are in the entry function.
struct Count {
  /// How many iterations pass every exit test that depends only on their
  /// number.
  llvm::Value *Iterations;
  /// Whether the loop then ends: its own condition fails, having touched no
  /// memory.
  llvm::Value *IsWhole;
  /// The count is right only while each `Start + Step * number` stays within
  /// its bounds.
  struct Proviso {
    llvm::Value *Start, *Step;
    int64_t Least, Greatest;
  };
  std::vector<Proviso> Provisos;

  /// Leaves the last iteration to the original code.
  void leaveLast(llvm::IRBuilderBase &B) {
    Iterations = B.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, Iterations,
                                         B.getInt64(1));
    IsWhole = B.getFalse();
  }
};

/// Computes the trip count, and removes the exit tests that it accounts for.
/// Throws Sequential if there are none.
Count countIterations(Iteration &Loop);

} // namespace accel::reader

#endif
