// Building functions with structured control flow.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_BODYBUILDER_H
#define ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_BODYBUILDER_H

#include "accel/mapper/Plan.h"

#include "llvm/Analysis/TargetFolder.h"
#include "llvm/IR/IRBuilder.h"

namespace accel {

/// An IRBuilder that starts at the entry of a function that had no body.
class BodyBuilder : public llvm::IRBuilder<llvm::TargetFolder> {
public:
  explicit BodyBuilder(llvm::Function &F);

  llvm::BasicBlock *newBlock(const llvm::Twine &Name);
  /// Stack memory, allocated in the entry block.
  llvm::AllocaInst *temporary(int64_t Bytes, int64_t Alignment,
                              const llvm::Twine &Name = "");
  /// The address of a word in an array of eight-byte words.
  llvm::Value *word(llvm::Value *Words, uint64_t Index);
  /// Stores \p Words in a new array on the stack.
  llvm::Value *spill(llvm::ArrayRef<llvm::Value *> Words,
                     const llvm::Twine &Name = "");
  /// Calls a function with C linkage, declaring it from the arguments' types.
  llvm::CallInst *call(llvm::StringRef Name, llvm::Type *Result,
                       llvm::ArrayRef<llvm::Value *> Arguments);
  /// Emits `if (Condition) Then()`.
  void when(llvm::Value *Condition, llvm::function_ref<void()> Then);
  /// Returns nothing, or zero, if \p Condition holds.
  void returnIf(llvm::Value *Condition);
  /// Emits `for (i = Begin; i < End; i += Step) Body(i)`.
  void loop(const llvm::Twine &Name, llvm::Value *Begin, llvm::Value *End,
            llvm::Value *Step, plan::For::Hint How,
            llvm::function_ref<void(llvm::Value *)> Body);
};

/// Creates an internal function that does not unwind.
llvm::Function *createFunction(llvm::Module &M, const llvm::Twine &Name,
                               llvm::Type *Result,
                               llvm::ArrayRef<llvm::Type *> Parameters);

/// Removes the functions after \p Last, which may be half built after a
/// failure. References to them become null.
void discardFunctionsAfter(llvm::Function &Last);

} // namespace accel

#endif
