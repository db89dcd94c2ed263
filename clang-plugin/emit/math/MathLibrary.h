// Linking the kernels' own math library, library/math, in place of libm.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_MATH_MATHLIBRARY_H
#define ACCEL_CLANG_PLUGIN_EMIT_MATH_MATHLIBRARY_H

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace accel {

/// Defines the math functions that \p M calls and their vector versions, and
/// inlines those that are worth it. \p M must have been through `settleMath`.
/// Run this after the optimiser, to which each call is then one pure
/// instruction that is easy to hoist or to merge.
void linkMath(llvm::Module &M, llvm::TargetMachine &Machine);

} // namespace accel

#endif
