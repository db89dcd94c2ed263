// A plan's Mma as NVVM's `mma` and `ldmatrix`.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_GPU_TENSORCORES_H
#define ACCEL_CLANG_PLUGIN_EMIT_GPU_TENSORCORES_H

#include "accel/mapper/Plan.h"

#include "llvm/IR/IRBuilder.h"

namespace accel {

/// The values of an Mma's addresses, as generic pointers.
struct MmaAddresses {
  llvm::Value *Sum, *Left, *Right;
};

/// Emits \p Node for the thread with the i32 \p Lane in its warp.
void emitMma(llvm::IRBuilderBase &B, const plan::Mma &Node, MmaAddresses At,
             llvm::Value *Lane);

/// Whether some kernel multiplies doubles on tensor cores.
bool hasDoubleMma(const plan::Program &Program);

} // namespace accel

#endif
