// Helps the loops that stream through arrays too large for the caches.
//
//   for (i) y[i] = f(x[i]);
//     =>  for (i) { if (large) prefetch(&x[i] + 4 KB); y[i] = f(x[i]); }
//
// A hardware prefetcher stops at the end of each page, and looks only a few
// lines ahead. And an ordinary store first reads the line that it overwrites,
// which a non-temporal one does not. Neither hint changes a value. The runtime
// says of each launch whether its arrays are large.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_CPU_STREAMS_H
#define ACCEL_CLANG_PLUGIN_EMIT_CPU_STREAMS_H

#include "accel/abi.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Target/TargetMachine.h"

namespace accel {

/// Whether \p Place, the `place` of accel_block_function, allows \p Level.
llvm::Value *streamsAtLeast(llvm::IRBuilderBase &B, llvm::Value *Place,
                            accel_streaming Level);

/// \p Kernel is optimised. Its parameters after \p Place are the worker's own
/// memory.
void helpStreams(llvm::Function &Kernel, llvm::Argument &Place,
                 llvm::TargetMachine &Machine);

} // namespace accel

#endif
