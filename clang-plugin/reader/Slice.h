// Backward program slicing: the part of an iteration that some of its
// instructions depend on, through data or control.

#ifndef ACCEL_CLANG_PLUGIN_READER_SLICE_H
#define ACCEL_CLANG_PLUGIN_READER_SLICE_H

#include "reader/Pointers.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/PostDominators.h"

namespace accel::reader {

/// A slice holds no store to shared memory, so its loads see the values from
/// before the loop.
class Slice {
public:
  /// The slice for \p Roots, and for whether \p Reached is reached.
  Slice(llvm::Function &Body, llvm::ArrayRef<llvm::Value *> Roots,
        const llvm::BasicBlock *Reached = nullptr);

  bool contains(const llvm::Value *V) const {
    return Live.contains(const_cast<llvm::Value *>(V));
  }
  auto instructions() const {
    return llvm::map_range(
        llvm::make_filter_range(Live, llvm::IsaPred<llvm::Instruction>),
        llvm::CastTo<llvm::Instruction>);
  }

  /// Whether a wrong value from \p Load could make the slice fault or hang.
  bool isMisledBy(const llvm::Instruction &Load) const;

  /// Drops fast-math flags, so that kernels and the host compute the same
  /// values. Returns false if a math function prevents that.
  bool makeRepeatable();

  /// A copy of the function with only the slice in it.
  llvm::Function *extract() const;

private:
  void addControl(const llvm::BasicBlock &Block);
  void addWriters(const llvm::Value *Pointer);

  llvm::Function &Body;
  llvm::PostDominatorTree PostDominators;
  llvm::SetVector<llvm::Value *> Live;
  llvm::SmallPtrSet<const llvm::Value *, 16> Visited;
};

/// Inlines \p Callee at \p B, with \p Actual for each argument that it uses,
/// and erases it.
void inlineAndErase(BodyBuilder &B, llvm::Function &Callee,
                    llvm::function_ref<llvm::Value *(llvm::Argument &)> Actual);

} // namespace accel::reader

#endif
