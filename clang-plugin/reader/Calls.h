// The calls of an iteration: those that it inlines, those that kernels make,
// and those that only the original code makes.

#ifndef ACCEL_CLANG_PLUGIN_READER_CALLS_H
#define ACCEL_CLANG_PLUGIN_READER_CALLS_H

#include "reader/Iteration.h"

namespace accel::reader {

/// Inlines and simplifies until only leaves and recursion are left.
void inlineCalls(Iteration &Loop);

/// Whether \p V calls `malloc`, `new` or their like.
bool isAllocation(const llvm::Value *V);
bool isDeallocation(const llvm::Value *V);

/// Whether \p I has effects that the reader cannot list.
bool isOpaque(const llvm::Instruction &I);

/// Has each path that prints, throws or ends the program leave at its start.
/// Returns whether the loop goes on after any of them.
bool cutRarePaths(Iteration &Loop);

/// Throws Unsupported if anything opaque is left.
void requireTransparency(Iteration &Loop);

/// Has branches that may leave always stay. They are known not to be taken.
void foldRarePaths(llvm::Function &Body);

} // namespace accel::reader

#endif
