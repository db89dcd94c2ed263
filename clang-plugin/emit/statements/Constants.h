// Shows statements the floating-point constants that the original code sees.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_STATEMENTS_CONSTANTS_H
#define ACCEL_CLANG_PLUGIN_EMIT_STATEMENTS_CONSTANTS_H

#include "accel/mapper/Region.h"

#include "llvm/IR/Module.h"

namespace accel {

/// Gives \p Statements the value of each variable that LLVM will know in
/// \p Parent, the original code, before it inlines anything. \p Functions are
/// those that the region's marker call lists.
void propagateConstants(const Region &Input, const llvm::Function &Parent,
                        llvm::ArrayRef<llvm::Function *> Functions,
                        llvm::Module &Statements);

/// Whether \p Use stores a word of some region's frame.
bool fillsFrame(const llvm::User *Use);

using ConstantLoads = llvm::DenseMap<const llvm::Value *, llvm::Constant *>;

/// The loads of \p Parent whose number LLVM will know in the same way.
ConstantLoads findConstantLoads(llvm::Function &Parent);

} // namespace accel

#endif
