// Whole-function vectorization: turns the code of one SIMD lane into code for
// all of them.
//
//   if (x[lane] > 0)            mask = x[0:W] > 0;
//     y[lane] = s * x[lane]; => masked_store(y, splat(s) * x[0:W], mask);
//
// The function may contain loops and branches, so this vectorizes outer loops.
// It is legal because the mapper has proved the lanes independent, and each
// lane still runs its own operations in order. docs/internals/widening.md has
// the steps.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_WIDEN_WIDEN_H
#define ACCEL_CLANG_PLUGIN_EMIT_WIDEN_WIDEN_H

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace accel {

/// Marks `void f(i64 lane, ...)`, the body of a plan::Lanes. The value is the
/// number of lanes, a power of two. Callers pass 0 as the lane.
inline constexpr const char *LanesAttribute = "accel-lanes";

/// Rewrites each marked function so that one call runs all its lanes, and
/// leaves it `alwaysinline` and unmarked. The functions come straight from the
/// emitter: this inlines their callees, unrolls the loops that ask for it and
/// promotes their allocas first. What cannot be widened runs lane by lane.
/// The module must have been through `settleMath`, and then needs `linkMath` if
/// the machine uses the math library.
void widenLanes(llvm::Module &Kernels, llvm::TargetMachine &Machine);

} // namespace accel

#endif
