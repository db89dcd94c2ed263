// Line tables for emu kernels, so that debuggers and sanitizers show the
// source.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_GPU_LINES_H
#define ACCEL_CLANG_PLUGIN_EMIT_GPU_LINES_H

#include "emit/statements/Statements.h"

#include "llvm/IR/Function.h"

namespace accel {

/// Puts \p F at \p Where, and each of its calls of a statement, with all that
/// is later inlined for it, at that statement.
void attachLines(llvm::Function &F, const Location &Where,
                 const StatementLibrary &Statements);

} // namespace accel

#endif
