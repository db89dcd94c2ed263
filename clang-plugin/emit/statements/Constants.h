// Propagates into statements the floating-point constants that LLVM will find
// in the original code, so that both round alike.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_STATEMENTS_CONSTANTS_H
#define ACCEL_CLANG_PLUGIN_EMIT_STATEMENTS_CONSTANTS_H

#include "accel/mapper/Region.h"

#include "llvm/IR/Module.h"

namespace accel {

/// Substitutes in \p Statements each variable that LLVM's constant propagation
/// will resolve in \p Parent, the original code, before inlining. \p Functions
/// are those that the region's marker call lists.
void propagateConstants(const Region &Input, const llvm::Function &Parent,
                        llvm::ArrayRef<llvm::Function *> Functions,
                        llvm::Module &Statements);

/// Whether \p Use stores a word of some region's frame.
bool fillsFrame(const llvm::User *Use);

using ConstantLoads = llvm::DenseMap<const llvm::Value *, llvm::Constant *>;

/// The loads in \p Parent that the same propagation resolves, with their
/// values.
ConstantLoads findConstantLoads(llvm::Function &Parent);

} // namespace accel

#endif
