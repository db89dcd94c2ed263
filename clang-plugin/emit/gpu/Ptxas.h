// What the toolkit's ptxas is used for: to count spills, and to make cubins.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_GPU_PTXAS_H
#define ACCEL_CLANG_PLUGIN_EMIT_GPU_PTXAS_H

#include "emit/translate/Backends.h"

namespace accel {

/// The bytes that a CUDA program's kernels spill. It is 0 without a toolkit, or
/// if no private tile is large enough to be worth running ptxas.
int64_t spilledBytes(const CompiledProgram &Program, llvm::StringRef Toolkit);

/// A CUDA program's machine code. It is empty without a toolkit that knows the
/// GPU, or if the runtime has routines to link with the PTX.
std::string assembleCubin(const CompiledProgram &Program,
                          llvm::StringRef Toolkit);

} // namespace accel

#endif
