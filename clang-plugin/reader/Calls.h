// Inlines the calls of an iteration, and cuts off its rare paths.
//
//   if (bad) { puts("..."); exit(1); }   =>   if (bad) accel.leave();
//
// A rare path prints, throws or ends the program. Kernels never run one: they
// stop before the first iteration that takes it, or the run is undone, and the
// original code takes over.

#ifndef ACCEL_CLANG_PLUGIN_READER_CALLS_H
#define ACCEL_CLANG_PLUGIN_READER_CALLS_H

#include "reader/Iteration.h"

namespace accel::reader {

/// Inlines and simplifies until only calls that cannot be inlined are left.
void inlineCalls(Iteration &Loop);

/// Whether \p V calls `malloc`, `new` or their like.
bool isAllocation(const llvm::Value *V);
bool isDeallocation(const llvm::Value *V);

/// Whether \p I has effects that the reader cannot list.
bool isOpaque(const llvm::Instruction &I);

/// Replaces each path that prints, throws or ends the program by accel.leave.
/// Returns whether the loop goes on after any of them.
bool cutRarePaths(Iteration &Loop);

/// Throws Unsupported if anything opaque is left.
void requireTransparency(Iteration &Loop);

/// Removes the branches to rare paths, which are known not to be taken.
void foldRarePaths(llvm::Function &Body);

} // namespace accel::reader

#endif
