// Emulates `mma` and `ldmatrix`. Each lane writes its operands to a slot, and
// once the whole warp has done so, computes its results from all the slots.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_EMU_WARPMATRICES_H
#define ACCEL_CLANG_PLUGIN_EMIT_EMU_WARPMATRICES_H

#include "llvm/IR/IRBuilder.h"

namespace accel {

/// The room for one lane's operands of a warp operation.
inline constexpr int64_t SlotBytes = 64;

bool isMatrixOperation(const llvm::CallInst &Call);
void sendMatrixOperands(llvm::IRBuilderBase &B, llvm::CallInst &Call,
                        llvm::Value *OwnSlot);
/// The value of \p Call in \p Lane.
llvm::Value *receiveMatrixResult(llvm::IRBuilderBase &B, llvm::CallInst &Call,
                                 llvm::Value *Slots, llvm::Value *Lane);

} // namespace accel

#endif
