// The part of an iteration that decides what some of its instructions do.

#ifndef ACCEL_CLANG_PLUGIN_READER_SLICE_H
#define ACCEL_CLANG_PLUGIN_READER_SLICE_H

#include "reader/Pointers.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/PostDominators.h"

namespace accel::reader {

/// It holds no store to shared memory, so its loads see what the loop finds
/// there on entry.
class Slice {
public:
  /// It holds \p Roots, and decides whether \p Reached is reached.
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

  /// Has kernels compute it as the host does, and returns false if they cannot.
  bool makeRepeatable();

  /// A copy of the function without anything else.
  llvm::Function *extract() const;

private:
  void addControl(const llvm::BasicBlock &Block);
  void addWriters(const llvm::Value *Pointer);

  llvm::Function &Body;
  llvm::PostDominatorTree PostDominators;
  llvm::SetVector<llvm::Value *> Live;
  llvm::SmallPtrSet<const llvm::Value *, 16> Visited;
};

/// Emits the body of \p Callee, with \p Actual for each argument that it uses.
void inlineAndErase(BodyBuilder &B, llvm::Function &Callee,
                    llvm::function_ref<llvm::Value *(llvm::Argument &)> Actual);

} // namespace accel::reader

#endif
