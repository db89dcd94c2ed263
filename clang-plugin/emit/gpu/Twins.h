// One compilation for GPUs with and without `cp.async`.
//
// PTX for an old GPU is valid for a new one. So the module is compiled for the
// old, with each asynchronous copy as inline assembly that has both forms. Each
// twin is that text with the lines of its own form.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_GPU_TWINS_H
#define ACCEL_CLANG_PLUGIN_EMIT_GPU_TWINS_H

#include "emit/translate/Backends.h"

namespace accel {

/// Replaces the intrinsics of `cp.async` in \p M with both forms.
void writeBothCopies(llvm::Module &M);

/// Divides \p Program's Ptx, which has both forms, into Ptx and TwinPtx.
void separateTwins(CompiledProgram &Program);

} // namespace accel

#endif
