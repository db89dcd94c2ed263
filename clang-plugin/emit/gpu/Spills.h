// Asking ptxas whether kernels fit in their registers.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_GPU_SPILLS_H
#define ACCEL_CLANG_PLUGIN_EMIT_GPU_SPILLS_H

#include "emit/translate/Backends.h"

namespace accel {

/// The bytes that a CUDA program's kernels spill. It is 0 without a toolkit, or
/// if no private tile is large enough to be worth running ptxas.
int64_t spilledBytes(const CompiledProgram &Program, llvm::StringRef Toolkit);

} // namespace accel

#endif
