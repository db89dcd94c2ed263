// The arithmetic of reductions: identities, merging and atomic updates.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_REDUCTIONS_H
#define ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_REDUCTIONS_H

#include "accel/mapper/Plan.h"

#include "llvm/IR/IRBuilder.h"

namespace accel {

/// The type in memory, or null for Opaque and halves, which are only copied.
llvm::Type *typeOf(ScalarType Type, llvm::LLVMContext &Context);
/// The inverse of typeOf. It never returns Bool.
ScalarType scalarOf(const llvm::Type *Number, bool IsSigned);
bool isSigned(ScalarType Type);
bool isFloat(ScalarType Type);

/// The contents of a plan::Accumulator. The position may be null.
struct Partial {
  llvm::Value *Value;
  llvm::Value *Position = nullptr;
};

Partial identity(const plan::Reducer &How, llvm::LLVMContext &Context);

/// `To op From`, as plan::Combine defines it. Integers wrap.
Partial combine(llvm::IRBuilderBase &B, const plan::Reducer &How, Partial To,
                Partial From, bool IntoOriginal = false);

/// `*To = *To op From` as one relaxed atomic operation. It may add blocks, so
/// \p B must be at the end of its own.
void combineAtomically(llvm::IRBuilderBase &B, const plan::Reducer &How,
                       llvm::Value *To, llvm::Value *From);

} // namespace accel

#endif
