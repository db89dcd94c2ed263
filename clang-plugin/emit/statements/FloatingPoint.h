// Where kernels fuse a multiply and an add, and how else their floating-point
// results can differ from those of the original code.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_STATEMENTS_FLOATINGPOINT_H
#define ACCEL_CLANG_PLUGIN_EMIT_STATEMENTS_FLOATINGPOINT_H

#include "llvm/IR/Module.h"

#include <cstdint>

namespace accel {

/// Clang emits `a * b + c` as `llvm.fmuladd`, which each back end fuses if its
/// processor can. This replaces it, for all targets, with what the back end of
/// \p Original will choose. Operations with a fast-math flag are left alone.
void fuseAsIn(const llvm::Function &Original, llvm::Module &Statements);

/// Whether the processor that \p Original is compiled for has FMA.
bool hasFusedMultiplyAdd(const llvm::Function &Original);

/// Whether \p Original may test the flags that its operations raise, as under
/// `-ffp-exception-behavior=strict` or `#pragma STDC FENV_ACCESS ON`.
bool observesExceptions(const llvm::Function &Original);

/// What a statement does with floating-point numbers, after fuseAsIn.
struct FloatUse {
  /// Whether it computes with them. Integer division counts, since SIMD code
  /// does that in doubles.
  bool Any = false;
  /// Whether it calls a math function that libm may round differently.
  bool Math = false;
  /// Loose: a fast-math flag lets each target round in its own way. Fast: that
  /// includes reassociation.
  bool Loose = false;
  bool Fast = false;
  /// Whether it adds to a product without fusing the two.
  bool Unfused = false;

  explicit FloatUse(const llvm::Function &Statement);
};

} // namespace accel

#endif
