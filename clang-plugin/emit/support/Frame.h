// Measures a function's stack frame, and moves large allocas out of it.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_FRAME_H
#define ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_FRAME_H

#include "llvm/IR/Function.h"

namespace accel {

/// The bytes of \p F's allocas, apart from those of variable length.
uint64_t frameBytes(const llvm::Function &F);

/// Moves the largest allocas of \p F to the memory at \p Overflow, until the
/// rest is small. Returns the bytes that they take there.
///
/// A kernel has a copy of a local array for each lane, and runs on the stack of
/// a thread that was sized for one.
uint64_t shrinkFrame(llvm::Function &F, llvm::Value *Overflow);

} // namespace accel

#endif
