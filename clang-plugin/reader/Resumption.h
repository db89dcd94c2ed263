// Keeps the original loop as Clang wrote it, for the runs in which no kernel
// has made any of its iterations.

#ifndef ACCEL_CLANG_PLUGIN_READER_RESUMPTION_H
#define ACCEL_CLANG_PLUGIN_READER_RESUMPTION_H

#include "llvm/IR/Instructions.h"

namespace accel::reader {

/// Has a copy of the loop after \p Started, which is ReadLoop's, run what the
/// kernels leave over. It does nothing if the loop cannot be copied.
void resumeInCopy(llvm::CallInst &Started);

} // namespace accel::reader

#endif
