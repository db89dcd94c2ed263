// Turns an iteration into the one statement of a Region, which the mapper and
// the back ends compile like any other.
//
// Its loops are marked independent, and its only references are to the frame
// and the accumulators. The survey's tests at run time stand in for dependence
// analysis.

#ifndef ACCEL_CLANG_PLUGIN_READER_KERNEL_H
#define ACCEL_CLANG_PLUGIN_READER_KERNEL_H

#include "accel/mapper/IslContext.h"
#include "reader/Frame.h"
#include "reader/Results.h"
#include "reader/Survey.h"

namespace accel::reader {

/// What a kernel does on a rare path.
enum class RarePaths : uint8_t {
  /// The runtime finds the first iteration that takes one, and kernels stop
  /// before it.
  AreNotReached,
  /// The loop is a search that writes nothing. Kernels reduce the first
  /// iteration that takes one.
  AreSought,
  /// The kernel abandons the run, which the runtime undoes.
  AbandonTheRun
};

/// The cost of the instructions that are \p Counted, in the unit of
/// Statement::Cost.
int64_t costOf(llvm::Function &Body,
               llvm::function_ref<bool(const llvm::Value *)> Counted);

struct Kernel {
  /// Takes the body of \p Loop. \p First is for RarePaths::AreSought. If
  /// \p IsOpaque, the statement only calls the body, which stays in the user's
  /// module.
  Kernel(Iteration &Loop, const Survey &Listed, const Results &Carried,
         Frame &Inputs, RarePaths Rare, const Accumulator *First,
         bool IsOpaque);

  /// Its parameters are the first iteration, the end, the length of each loop
  /// of the band, the frame's address, and then those of Slots.
  Region describe(isl::ctx Isl, const Location &Where,
                  int64_t FrameBytes) const;

  llvm::Function *Body;
  /// The accumulators' addresses, in the entry function.
  std::vector<llvm::Value *> Slots;

private:
  void estimate(llvm::Function &Source, const Survey &Listed);

  const Results &Carried;
  /// As in Statement.
  int64_t Cost = 1, Scattered = 0;
  bool HasLoop = false;
  /// The number of its parallel loops.
  unsigned Depth = 1;
  bool Speculates;
};

} // namespace accel::reader

#endif
