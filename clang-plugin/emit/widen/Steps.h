// The steps of widening. docs/internals/widening.md describes them.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_WIDEN_STEPS_H
#define ACCEL_CLANG_PLUGIN_EMIT_WIDEN_STEPS_H

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include <optional>

namespace accel::widen {

class LaneBuilder;

// On the scalar code, in this order.

/// Inlines the callees of each function, unrolls its constant loops, promotes
/// its allocas and hoists its invariants.
void simplify(llvm::ArrayRef<llvm::Function *> Functions,
              llvm::TargetMachine &Machine);

/// Whether the remaining steps can handle F's control flow and allocas.
bool canWiden(llvm::Function &F, unsigned Width);

/// Turns memset and memcpy into loads and stores, and gives each lane its own
/// part of each alloca.
void prepareMemory(llvm::Function &F, unsigned Width);

/// An element of a private array whose lanes' copies are interleaved.
struct PrivateCell {
  /// Has a vector for each element.
  llvm::AllocaInst *Array;
  llvm::Value *Index;
};

/// What prepareMemory has made of \p Pointer, if it is such an element's.
std::optional<PrivateCell> privateCell(llvm::Value *Pointer);

/// Leaves only two-way branches and one return, and each loop in LCSSA form
/// with a preheader and one latch, which branches only to the header.
void prepareControlFlow(llvm::Function &F);

/// Replaces the body of F with one that runs all lanes.
void linearize(llvm::Function &F, unsigned Width, llvm::TargetMachine &Machine);

// For each instruction.

/// Emits and defines the new form of I, which is no phi or terminator.
void widenInstruction(LaneBuilder &B, llvm::Instruction &I);

/// Whether a load or store is neither volatile nor atomic, and is of a type
/// whose vectors have the layout of an array.
bool isPlainAccess(const llvm::Instruction &Access);

/// Emits a load or store that is not uniform. Returns the value, if any.
llvm::Value *widenAccess(LaneBuilder &B, llvm::Instruction &Access);

/// Emits a call of the vector version of a math function, or returns null.
llvm::Value *widenMathCall(LaneBuilder &B, llvm::CallInst &Call);

} // namespace accel::widen

#endif
