// Makes a region of one statement of an iteration, for the mapper.

#ifndef ACCEL_CLANG_PLUGIN_READER_KERNEL_H
#define ACCEL_CLANG_PLUGIN_READER_KERNEL_H

#include "accel/mapper/IslContext.h"
#include "reader/Frame.h"
#include "reader/Results.h"
#include "reader/Survey.h"

namespace accel::reader {

/// What a kernel does on a rare path.
enum class RarePaths : uint8_t {
  /// The runtime has found the first, and kernels stop short of it.
  AreNotReached,
  /// It notes the first iteration that takes one. The loop writes nothing.
  AreSought,
  /// It has the run undone.
  AbandonTheRun
};

/// In the unit of Statement::Cost, of the instructions that are \p Counted.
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
  /// In the entry function.
  std::vector<llvm::Value *> Slots;

private:
  void estimate(llvm::Function &Source, const Survey &Listed);

  const Results &Carried;
  /// As in Statement.
  int64_t Cost = 1, Scattered = 0;
  bool HasLoop = false;
  /// Of its parallel loops.
  unsigned Depth = 1;
  bool Speculates;
};

} // namespace accel::reader

#endif
