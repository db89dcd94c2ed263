// Inlining the math library's functions into kernels.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_MATH_INLINEMATH_H
#define ACCEL_CLANG_PLUGIN_EMIT_MATH_INLINEMATH_H

#include "llvm/IR/Function.h"
#include "llvm/Target/TargetMachine.h"

namespace accel {

/// Inlines as many of the calls of \p Versions in \p Callers as are worth it,
/// and merges the work that they have in common.
void inlineMath(llvm::ArrayRef<llvm::Function *> Callers,
                llvm::ArrayRef<llvm::Function *> Versions,
                llvm::TargetMachine &Machine);

} // namespace accel

#endif
