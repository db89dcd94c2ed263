// Line tables for emu kernels, so that debuggers and sanitizers show the
// source.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_GPU_LINES_H
#define ACCEL_CLANG_PLUGIN_EMIT_GPU_LINES_H

#include "emit/statements/Statements.h"

#include "llvm/IR/Function.h"

namespace accel {

/// Gives \p F the location \p Where, and each call of a statement in it that
/// statement's location. Code that is inlined later inherits the call's.
void attachLines(llvm::Function &F, const Location &Where,
                 const StatementLibrary &Statements);

} // namespace accel

#endif
