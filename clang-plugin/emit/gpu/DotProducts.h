// Sums of products of bytes, four to an instruction.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_GPU_DOTPRODUCTS_H
#define ACCEL_CLANG_PLUGIN_EMIT_GPU_DOTPRODUCTS_H

#include "llvm/IR/Module.h"

namespace accel {

/// The first compute capability that has `dp4a`.
inline constexpr unsigned DotProductLevel = 61;

/// Rewrites the 32-bit sums of \p M, which is optimised NVVM IR, to use `dp4a`.
void formDotProducts(llvm::Module &M);

} // namespace accel

#endif
